// What the hardware drivers share, and can be tested without a GPU.

#include "drivers/gles2_tier/primitive_lists.h"
#include "drivers/gpu_base/variant_cache.h"
#include "sample_table.h"

#include <gtest/gtest.h>
#include <numeric>

namespace tepui {
namespace {

using namespace sample;

constexpr Packet kPacket = {Shape::Square, true, -1000, 0xabcde000, 32, 0.75f, -2.5f};
constexpr char kText[] =
    "Packet shape=Square is_on distance=-1000 address=0xabcde000 count=32 half=0.75 whole=-2.5";

TEST(BitLayout, RoundTripsAtAnyBitAndTouchesNoOther) {
    for (size_t first = 0; first < 17; ++first) {
        std::array<uint8_t, 16> bytes;
        bytes.fill(0xff);
        pack(kPacket, bytes.data(), first);
        EXPECT_EQ(describe(Packet::kLayout, bytes.data(), first), kText);
        const auto back = unpack<Packet>(bytes.data(), first);
        EXPECT_EQ(std::tie(back.distance, back.address, back.count, back.half),
                  std::tie(kPacket.distance, kPacket.address, kPacket.count, kPacket.half));
        EXPECT_EQ(read_bits(bytes.data(), 0, first), (1u << first) - 1);
        EXPECT_EQ(read_bits(bytes.data(), first + Packet::kBits, 16), 0xffffu);
    }
}

TEST(BitLayout, FindsARecordByItsFixedFields) {
    std::array<uint8_t, Packet::kBytes> bytes{};
    EXPECT_EQ(find_layout(kPackets, bytes), nullptr);
    pack(kPacket, bytes.data());
    EXPECT_EQ(bytes[0], 9 | 2 << 4 | 1 << 6);
    EXPECT_EQ(find_layout(kPackets, bytes), &Packet::kLayout);
    EXPECT_EQ(find_layout(kPackets, std::span(bytes).first(5)), nullptr);
    pack(Stop{}, bytes.data());
    EXPECT_EQ(find_layout(kPackets, bytes), &Stop::kLayout);
}

TEST(PrimitiveLists, KeepTheWindingAndPutTheProvokingVertexLast) {
    using enum hal::Topology;
    const struct {
        hal::Topology topology;
        uint32_t count;
        std::vector<uint32_t> if_last, if_first;
    } cases[] = {
        {Points, 2, {0, 1}, {0, 1}},
        {Lines, 3, {0, 1}, {1, 0}},
        {LineLoop, 1, {}, {}},
        {LineLoop, 2, {0, 1, 1, 0}, {1, 0, 0, 1}},
        {Triangles, 5, {0, 1, 2}, {1, 2, 0}},
        {TriangleStrip, 4, {0, 1, 2, 2, 1, 3}, {1, 2, 0, 3, 2, 1}},
        {TriangleFan, 4, {0, 1, 2, 0, 2, 3}, {2, 0, 1, 3, 0, 2}},
    };
    for (const auto& [topology, count, if_last, if_first] : cases) {
        std::vector<uint32_t> vertices(count);
        std::iota(vertices.begin(), vertices.end(), 0);
        for (const bool provokes_last : {true, false}) {
            std::vector<uint32_t> list;
            gles2_tier::append_as_list(topology, provokes_last, vertices, list);
            EXPECT_EQ(list, provokes_last ? if_last : if_first) << static_cast<int>(topology);
        }
    }
}

TEST(VariantCache, KeepsWhatWasUsedLast) {
    gpu_base::VariantCache<int, int> cache;
    int compiled = 0;
    const auto get = [&](int key) { return cache.get(key, [&] { return ++compiled; }); };
    for (int key = 1; key <= 100; ++key) {
        EXPECT_EQ(get(1), 1);
        EXPECT_EQ(get(key), key);
    }
    EXPECT_EQ(get(2), 101);
}

} // namespace
} // namespace tepui
