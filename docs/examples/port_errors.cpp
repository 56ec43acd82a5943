// Lists the error counters that are not zero: of the live fabric, or of the snapshot that is named.
#include <fabric-inspect/fabric.hpp>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace fabric_inspect::v1;
  Options options;
  options.counters = true;
  const Fabric fabric = argc > 1 ? Fabric::open(argv[1]) : Fabric::walk(options);
  for (const Node& node : fabric.nodes())
    for (const Port& port : node.ports)
      for (const auto& [name, counter] : port.counters)
        if (counter.is_error && counter.value > 0)
          std::cout << node.name << " port " << port.number << ": " << name << " " << counter.value << "\n";
  for (const Gap& gap : fabric.gaps()) std::cerr << "not seen: " << gap.detail << "\n";
  return fabric.is_complete() ? 0 : 4;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 3;
}
