// Exits with 0 if all is well, 1 on a failure, 2 on a wrong call and 3 without a device.
#include <cstdio>

#include "harness.h"
#include "recipes/paper/device.h"

int main(int argc, char** argv) try {
    using namespace vasc::harness;
    const std::string task = argc > 1 ? argv[1] : "";
    if (!(argc == 3 && (task == "small" || task == "whole")) && !(argc == 4 && task == "fit")) {
        std::fprintf(stderr, "Usage: %s small|whole COUNTS.mtx, or fit COUNTS.mtx MAP.csv\n",
                     *argv);
        return 2;
    }
    if (const std::string problem = vasc::paper::cuda_problem(); !problem.empty()) {
        std::fprintf(stderr, "Nothing was tested: %s\n", problem.c_str());
        return 3;
    }
    const CountTable counts = read_counts(argv[2]);
    if (task == "fit") return time_fit(counts, argv[3]) ? 0 : 1;
    return (task == "small" ? check_small(counts) : check_whole(counts)) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
