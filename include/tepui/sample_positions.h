#pragma once

namespace tepui::hal {

constexpr int kSampleGrid = 16;

// Within a pixel, in steps of that grid.
struct SamplePosition {
    int x;
    int y;
};

// Every driver has Vulkan's standard patterns, for 1, 2, 4 or 8 samples.
constexpr SamplePosition sample_position(unsigned sample_count, unsigned sample) {
    constexpr SamplePosition kPatterns[] = {{8, 8},  {12, 12}, {4, 4}, {6, 2},   {14, 6},
                                            {2, 10}, {10, 14}, {9, 5}, {7, 11},  {13, 9},
                                            {5, 3},  {3, 13},  {1, 7}, {11, 15}, {15, 1}};
    return kPatterns[sample_count - 1 + sample];
}

} // namespace tepui::hal
