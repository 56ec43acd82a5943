# The standard headers that most files include. Parsing them is a third of the time that a file takes to compile.
set(common_headers <algorithm> <array> <chrono> <cmath> <functional> <map> <memory> <numeric> <optional> <ostream> <set>
                   <span> <string> <unordered_map> <vector> <fmt/format.h>)

# A precompiled header fits only code that is built like it, so programs are built like the libraries.
add_compile_options(-fPIC)
# Without this, ccache cannot see which precompiled header a file used.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
