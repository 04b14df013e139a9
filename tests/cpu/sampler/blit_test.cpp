#include "cpu/sampler/harness.h"
#include "drivers/cpu/driver.h"
#include "format/convert.h"
#include "meta/blitter.h"

#include <cstring>
#include <gtest/gtest.h>

namespace tepui::cpu::test {
namespace {

using enum Format;

class Blitting : public testing::Test {
protected:
    void run() {
        const Ref<hal::Timeline> timeline = device->create_timeline(0);
        const hal::TimelinePoint done{timeline.get(), 1};
        hal::Encoder* const recorded = encoder.get();
        const Ref<hal::Queue> queue = device->create_queue();
        queue->submit({.encoders = {&recorded, 1}, .signals = {&done, 1}});
        ASSERT_EQ(device->wait({&done, 1}, false, hal::kForever), hal::WaitResult::Reached);
    }
    void run(const meta::Blit& blit) {
        blitter.blit(*encoder, blit, keep);
        run();
    }
    static meta::BlitBox box(const GuardedImage& image, hal::Offset3D start, hal::Offset3D end) {
        return {image.get(), image.get()->desc().format, 0, start, end};
    }

    Random random{1};
    Ref<hal::Device> device = open_device();
    Ref<hal::Encoder> encoder = device->create_encoder();
    meta::Blitter blitter{*device};
    meta::KeepAlive keep;
};

TEST_F(Blitting, MirrorsScalesAndConvertsInsideTheScissor) {
    const GuardedImage from({.format = R8_UINT, .extent = {5, 3}}, random);
    const GuardedImage to({.format = R32_UINT, .extent = {10, 3}}, random);
    const Color outside = unpack_color(R32_UINT, to.texel(0, 9, 0, 0));
    run({.to = box(to, {10, 0, 0}, {0, 3, 1}),
         .from = box(from, {}, {5, 3, 1}),
         .scissor = hal::Rect{0, 0, 9, 3}});
    for (unsigned i = 0; i < 27; ++i)
        ASSERT_EQ(unpack_color(R32_UINT, to.texel(0, i % 9, i / 9, 0)),
                  unpack_color(R8_UINT, from.texel(0, 4 - i % 9 / 2, i / 9, 0)));
    EXPECT_EQ(unpack_color(R32_UINT, to.texel(0, 9, 0, 0)), outside);
}

TEST_F(Blitting, CopiesDepthAndStencilOfEverySample) {
    const hal::ImageDesc desc{.format = D24_UNORM_S8_UINT, .extent = {6, 1}, .samples = 4};
    const GuardedImage from(desc, random);
    const GuardedImage to(desc, random);
    run({.to = box(to, {}, {6, 1, 1}),
         .from = box(from, {}, {6, 1, 1}),
         .aspects = {hal::Aspect::Depth, hal::Aspect::Stencil}});
    for (unsigned sample = 0; sample < 4; ++sample)
        EXPECT_EQ(std::memcmp(to.texel(0, 0, 0, 0, sample), from.texel(0, 0, 0, 0, sample), 6 * 4), 0)
            << sample;
}

TEST_F(Blitting, ResolvesToTheMean) {
    const GuardedImage from({.format = R8_UNORM, .samples = 4}, random);
    const GuardedImage to({.format = R8_UNORM}, random);
    run({.to = box(to, {}, {1, 1, 1}), .from = box(from, {}, {1, 1, 1})});
    double sum = 0;
    for (unsigned sample = 0; sample < 4; ++sample)
        sum += *from.texel(0, 0, 0, 0, sample);
    EXPECT_NEAR(*to.texel(0, 0, 0, 0), sum / 4, 0.5);
}

TEST_F(Blitting, TheLastMipmapOfAVolumeIsItsMean) {
    const GuardedImage image({.dim = ir::Dim::D3, .format = R32_SFLOAT, .extent = {8, 2, 4}, .levels = 4},
                             random);
    const auto whole = [&](uint32_t level) {
        const auto [width, height, depth] = image.get()->level_extent(level);
        return meta::BlitBox{image.get(), R32_SFLOAT, level, {}, {int(width), int(height), int(depth)}};
    };
    for (uint32_t level = 0; level < 3; ++level) {
        encoder->barrier({});
        blitter.blit(*encoder, {.to = whole(level + 1), .from = whole(level), .filter = hal::Filter::Linear},
                     keep);
    }
    run();
    double sum = 0;
    for (unsigned i = 0; i < 64; ++i)
        sum += unpack_color(R32_SFLOAT, image.texel(0, i % 8, i / 8 % 2, i / 16)).floats()[0];
    EXPECT_NEAR(unpack_color(R32_SFLOAT, image.texel(3, 0, 0, 0)).floats()[0], sum / 64, 1e-5);
}

} // namespace
} // namespace tepui::cpu::test
