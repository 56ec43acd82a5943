#include "http/server.hpp"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include <future>
#include <thread>

#include "base/error.hpp"
#include "base/listener.hpp"
#include "support/property.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::http {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string read_all(GzipReader& reader, std::size_t block_size) {
  std::string all, block(block_size, 0);
  while (const std::size_t size = reader.read(block)) all.append(block, 0, size);
  EXPECT_EQ(all.size(), reader.size());
  return all;
}

TEST(GzipText, GivesEachReaderTheTextWithItsOwnEnding) {
  test::for_seeds(20, [](test::Dice& dice) {
    const auto text = std::make_shared<GzipText>();
    std::string whole;
    for (unsigned pieces = dice.between(0, 4); pieces > 0; --pieces) {
      std::string piece(dice.between(0, 50'000), 0);
      const unsigned variety = dice.between(0, 255);
      for (char& letter : piece) letter = static_cast<char>(dice.between(0, variety));
      text->append(piece);
      whole += piece;
    }
    for (const char* ending : {"", "one", "another"}) {
      GzipReader reader(text, ending, Encoding::plain);
      EXPECT_TRUE(read_all(reader, dice.between(1, 9000)) == whole + ending);
    }
  });
}

TEST(Endpoint, IsReadInEachUsualForm) {
  for (const char* text : {"127.0.0.1:9315", "[::1]:9315", "admin1:0", ":65535"}) {
    EXPECT_EQ(to_string(parse_endpoint(text)), text);
  }
  for (const char* text : {"", "9315", "admin1", "admin1:", "::1:9315", "[::1]", "a:65536", "a:-1", "http://a:1"}) {
    EXPECT_THAT(test::message_of<InputError>([&] { parse_endpoint(text); }), HasSubstr("not an address and a port"));
  }
}

class ServerTest : public testing::Test {
 protected:
  void start(Duration timeout = 60s) {
    server.emplace(listener.socket, timeout,
                   [this](std::string_view path) { return Reply{.text = std::string(path), .opening = opening}; });
  }

  Descriptor connect() const {
    Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(listener.endpoint.port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    return socket;
  }

  static bool send(const Descriptor& socket, std::string_view text) {
    return ::send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL) > 0;
  }

  static std::string receive(const Descriptor& socket) {
    std::string all, block(1 << 16, 0);
    for (ssize_t size = 0; (size = ::read(socket.get(), block.data(), block.size())) > 0;) all.append(block, 0, size);
    return all;
  }

  std::string ask(const std::string& request, const std::string& headers = "") const {
    const Descriptor socket = connect();
    send(socket, request + " HTTP/1.1\r\nHost: test\r\n" + headers + "\r\n");
    return receive(socket);
  }

  const Listener listener = listen_at({"127.0.0.1", 0});
  const std::shared_ptr<GzipText> opening = std::make_shared<GzipText>();
  std::optional<Server> server;
};

TEST_F(ServerTest, AnswersOnlyGetAndHead) {
  opening->append("path: ");
  start();
  EXPECT_THAT(ask("GET /a?b=c"), testing::AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\npath: /a")));
  EXPECT_THAT(ask("HEAD /a"), testing::AllOf(HasSubstr("Content-Length: 8\r\n"), EndsWith("\r\n\r\n")));
  EXPECT_THAT(ask("POST /a"), testing::AllOf(StartsWith("HTTP/1.1 405"), HasSubstr("Allow: GET, HEAD")));
  EXPECT_THAT(ask("GET /a", "Cookie: " + std::string(20'000, 'x') + "\r\n"), Not(HasSubstr("path:")));
}

TEST_F(ServerTest, CompressesOnlyForThoseWhoAsk) {
  start();
  const auto with = [&](const std::string& accepted) { return ask("GET /", "Accept-Encoding: " + accepted + "\r\n"); };
  for (const char* accepted : {"gzip", "deflate, GZip", "br;q=1, gzip; q=0.5"}) {
    EXPECT_THAT(with(accepted), testing::AllOf(HasSubstr("Content-Encoding: gzip"), HasSubstr("\r\n\r\n\x1f\x8b")));
  }
  for (const char* accepted : {"", "identity", "gzip;q=0", "gzip; q=0.000, br", "notgzip"}) {
    EXPECT_THAT(with(accepted), EndsWith("\r\n\r\n/")) << accepted;
  }
}

TEST_F(ServerTest, ServesManyClientsAtOnce) {
  const std::string text(1 << 20, 'x');
  opening->append(text);
  start();
  std::vector<std::future<std::string>> replies(10);
  for (auto& reply : replies) reply = std::async(std::launch::async, [&] { return ask("GET /end"); });
  for (auto& reply : replies) EXPECT_TRUE(reply.get().ends_with("\r\n\r\n" + text + "/end"));
}

TEST_F(ServerTest, CutsOffAClientThatTricklesItsRequest) {
  start(200ms);
  const Descriptor slow = connect();
  send(slow, "GET / HTTP/1.1\r\nCookie: ");
  int letters = 0;
  for (; letters < 2000 && send(slow, "x"); ++letters) std::this_thread::sleep_for(10ms);
  EXPECT_LT(letters, 2000);
}

TEST_F(ServerTest, CutsOffAClientThatDoesNotRead) {
  constexpr std::size_t kMoreThanSocketsHold = 32 << 20;
  opening->append(std::string(kMoreThanSocketsHold, 'x'));
  start(300ms);
  const Descriptor stalled = connect();
  send(stalled, "GET / HTTP/1.0\r\n\r\n");
  // This one came later, so its end shows that the other's time is up.
  EXPECT_EQ(receive(connect()), "");
  EXPECT_LT(receive(stalled).size(), kMoreThanSocketsHold);
}

TEST_F(ServerTest, LetsNoCrowdOfIdleClientsLockOthersOut) {
  start(1h);
  std::vector<Descriptor> idle(400);
  for (Descriptor& each : idle) each = connect();
  EXPECT_THAT(ask("GET /"), StartsWith("HTTP/1.1 200"));
}

TEST_F(ServerTest, SaysThatItsPortIsTaken) {
  EXPECT_THAT(test::message_of<InputError>([&] { listen_at(listener.endpoint); }), HasSubstr("already in use"));
}

}  // namespace
}  // namespace fabric_inspect::http
