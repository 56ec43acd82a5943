#include "tui/terminal.hpp"

#include <langinfo.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "base/error.hpp"

// Its macros would take names such as move and scroll.
#define NCURSES_NOMACROS
#include <curses.h>

namespace fabric_inspect::tui {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

// clang-format off
constexpr auto kSpecialKeys = std::to_array<std::pair<int, std::string_view>>({
    {KEY_UP, "Up"}, {KEY_DOWN, "Down"}, {KEY_LEFT, "Left"}, {KEY_RIGHT, "Right"}, {KEY_PPAGE, "PgUp"},
    {KEY_NPAGE, "PgDn"}, {KEY_HOME, "Home"}, {KEY_END, "End"}, {KEY_BTAB, "Shift-Tab"}, {KEY_ENTER, "Enter"},
    {KEY_BACKSPACE, "Backspace"}, {KEY_F(1), "F1"}, {KEY_F(4), "F4"}, {KEY_F(6), "F6"}, {KEY_F(10), "F10"}});
constexpr auto kControlKeys = std::to_array<std::pair<int, std::string_view>>({
    {'\t', "Tab"}, {'\n', "Enter"}, {'\r', "Enter"}, {27, "Esc"}, {' ', "Space"}, {127, "Backspace"},
    {'\b', "Backspace"}, {'U' - '@', "Ctrl-U"}});
// clang-format on

std::atomic<bool> wants_to_suspend = false;

void restore_and_die(int number) {
  ::endwin();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

std::optional<Input> named_key(const auto& names, wint_t code) {
  const auto found = std::ranges::find(names, static_cast<int>(code), &std::pair<int, std::string_view>::first);
  return found == names.end() ? std::nullopt : std::optional<Input>(KeyPress{std::string(found->second)});
}

std::optional<Input> mouse_input() {
  constexpr int rows_a_notch = 3;
  MEVENT event{};
  if (::getmouse(&event) != OK) return std::nullopt;
  if ((event.bstate & BUTTON1_PRESSED) != 0) return Click{{event.x, event.y}};
  if ((event.bstate & BUTTON4_PRESSED) != 0) return Wheel{-rows_a_notch};
  if ((event.bstate & BUTTON5_PRESSED) != 0) return Wheel{rows_a_notch};
  return std::nullopt;
}

std::optional<Input> typed_input(wint_t code) {
  if (code == 'L' - '@') ::clearok(curscr, TRUE);
  if (code <= ' ' || code == 127) return named_key(kControlKeys, code);
  std::array<char, MB_LEN_MAX> bytes{};
  const int size = std::wctomb(bytes.data(), static_cast<wchar_t>(code));
  return size > 0 ? std::optional<Input>(KeyPress{std::string(bytes.data(), size)}) : std::nullopt;
}

attr_t attributes_of(const Span& span, bool has_colour) {
  attr_t attributes = span.tone == Tone::heading || span.tone == Tone::bad ? A_BOLD : A_NORMAL;
  // A selected row is one bar, not a patchwork.
  if (span.is_inverse) return attributes | A_REVERSE;
  if (span.tone == Tone::dim) attributes |= A_DIM;
  return has_colour ? attributes | COLOR_PAIR(static_cast<int>(span.tone)) : attributes;
}

bool start_colours() {
  if (!cli::user_wants_colour() || !::has_colors() || ::start_color() != OK) return false;
  // The user's own background stays.
  const bool has_default = ::use_default_colors() == OK;
  const short background = has_default ? -1 : COLOR_BLACK, text = has_default ? -1 : COLOR_WHITE;
  for (const auto& [tone, colour] : {std::pair<Tone, short>{Tone::heading, COLOR_CYAN},
                                     {Tone::dim, text},
                                     {Tone::good, COLOR_GREEN},
                                     {Tone::warning, COLOR_YELLOW},
                                     {Tone::bad, COLOR_RED}}) {
    ::init_pair(static_cast<short>(tone), colour, background);
  }
  return true;
}

std::string terminal_type() {
  const char* type = std::getenv("TERM");
  return type == nullptr ? "" : type;
}

}  // namespace

bool has_screen() {
  return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0 && !terminal_type().empty() &&
         terminal_type() != "dumb";
}

bool locale_is_utf8() {
  static const bool is_utf8 =
      std::setlocale(LC_CTYPE, "") != nullptr && ::nl_langinfo(CODESET) == std::string_view("UTF-8");
  return is_utf8;
}

Terminal::Terminal() : is_utf8_(locale_is_utf8()) {
  // The handler of ncurses would draw from whichever thread the signal finds.
  std::signal(SIGTSTP, [](int) { wants_to_suspend = true; });
  screen_ = ::newterm(nullptr, stdout, stdin);
  if (screen_ == nullptr)
    throw InputError("the terminal type '" + terminal_type() + "' is unknown here", "try TERM=xterm, or -b");
  for (const int number : kFatalSignals) std::signal(number, restore_and_die);
  ::cbreak();
  ::noecho();
  ::keypad(stdscr, TRUE);
  ::nodelay(stdscr, TRUE);
  ::set_escdelay(25);
  ::curs_set(0);
  ::mouseinterval(0);
  ::mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, nullptr);
  has_colour_ = start_colours();
}

Terminal::~Terminal() {
  for (const int number : kFatalSignals) std::signal(number, SIG_DFL);
  std::signal(SIGTSTP, SIG_DFL);
  ::endwin();
  ::delscreen(screen_);
}

Size Terminal::size() const { return {::getmaxx(stdscr), ::getmaxy(stdscr)}; }

std::optional<Input> Terminal::read(Duration timeout) {
  if (wants_to_suspend.exchange(false)) {
    ::endwin();
    std::raise(SIGSTOP);
  }
  wint_t code = 0;
  int kind = ::wget_wch(stdscr, &code);
  if (kind == ERR) {
    pollfd keyboard{STDIN_FILENO, POLLIN};
    ::poll(&keyboard, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(timeout).count()));
    // No SIGHUP comes where it is ignored, or the terminal is not the controlling one.
    if ((keyboard.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) return HangUp{};
    kind = ::wget_wch(stdscr, &code);
  }
  if (kind == KEY_CODE_YES) return code == KEY_MOUSE ? mouse_input() : named_key(kSpecialKeys, code);
  return kind == OK ? typed_input(code) : std::nullopt;
}

void Terminal::show(const Lines& lines) {
  ::werase(stdscr);
  for (int y = 0; y < std::ssize(lines); ++y) {
    int x = 0;
    for (const Span& span : lines[y].spans()) {
      // Each span finds its own place, in case the C library gives some character another width.
      ::wattrset(stdscr, static_cast<int>(attributes_of(span, has_colour_)));
      ::mvwaddstr(stdscr, y, x, is_utf8_ ? span.text.c_str() : as_ascii(span.text).c_str());
      x += span.width;
    }
  }
  ::wrefresh(stdscr);
}

}  // namespace fabric_inspect::tui
