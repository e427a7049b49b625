// A struct that is part of a model or checkpoint lists its saved fields with this macro, and
// r_saved.cpp turns it into a named R list and back. Changing a list changes the format.
#pragma once

#include <tuple>

#define VASC_SAVED(...)                                      \
    static constexpr const char* kSavedNames = #__VA_ARGS__; \
    auto saved_fields() { return std::tie(__VA_ARGS__); }
