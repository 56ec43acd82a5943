#include "survey/walk/walk.hpp"

#include "survey/walk/walker.hpp"

namespace fabric_inspect::survey {

Fabric walk(mad::Scheduler& scheduler, const Progress& progress) {
  Walker walker(scheduler);
  walker.finish(progress);
  return std::move(walker).fabric();
}

}  // namespace fabric_inspect::survey
