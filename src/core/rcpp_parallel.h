// RcppParallel 5 derives from std::iterator, which C++17 deprecates. As a system header it does not
// warn of that in our build.
#pragma once
#pragma GCC system_header

#include <RcppParallel.h>
