// The host paints a small panel, and the device copies it into the frame, so it works on every driver.

#include "winsys/hud.h"

#include "util/log.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <numeric>
#include <utility>

namespace tepui::winsys {

namespace {

using Clock = std::chrono::steady_clock;

constexpr uint32_t kWidth = 160; // a frame for each column
constexpr uint32_t kHeight = 64;
constexpr uint32_t kGraphHeight = 50;
constexpr uint64_t kMicrosecondsPerPixel = 1000;
constexpr uint64_t kSecond = 1'000'000;
constexpr uint64_t kSmoothFrame = kSecond / 60;
constexpr uint64_t kSlowFrame = kSecond / 30;

// A swapchain's texels have blue in the low byte.
constexpr uint32_t kBackground = 0xff101010;
constexpr uint32_t kRule = 0xff606060;
constexpr uint32_t kWhite = 0xffffffff;
constexpr uint32_t kGreen = 0xff30d030;
constexpr uint32_t kYellow = 0xffe0d030;
constexpr uint32_t kRed = 0xffe04030;

// A glyph is five rows of three dots: an octal digit for each, from the top.
constexpr std::string_view kLetters = "0123456789.MSFP";
constexpr uint16_t kGlyphs[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111,
                                075757, 075717, 000002, 057755, 034216, 074644, 075744};
constexpr uint32_t kGlyphWidth = 3;
constexpr uint32_t kGlyphHeight = 5;
constexpr uint32_t kDot = 2; // pixels

class Panel {
public:
    void add_frame(uint64_t microseconds) {
        std::shift_left(times_.begin(), times_.end(), 1);
        times_.back() = microseconds;
        frames_ = std::min(frames_ + 1, kWidth);
    }

    void paint(uint8_t* texels) {
        pixels_.fill(kBackground);
        for (uint32_t x = 0; x < kWidth; ++x) {
            const uint64_t time = times_[x];
            const uint32_t height =
                std::min<uint64_t>(time / kMicrosecondsPerPixel + (time > 0), kGraphHeight);
            fill(x, kHeight - height, 1, height, color_of(time));
        }
        for (const uint64_t time : {kSmoothFrame, kSlowFrame})
            fill(0, kHeight - 1 - time / kMicrosecondsPerPixel, kWidth, 1, kRule);
        if (const uint64_t total = std::reduce(times_.begin(), times_.end())) {
            // In integers, because the program's locale decides how a fraction is printed.
            const unsigned long tenths = total / frames_ / 100,
                                rate = (frames_ * kSecond + total / 2) / total;
            write(strprintf("%lu.%lu MS  %lu FPS", tenths / 10, tenths % 10, rate));
        }
        std::memcpy(texels, pixels_.data(), sizeof(pixels_));
    }

private:
    // A frame that waits for a 60 Hz display is not late by its jitter.
    static uint32_t color_of(uint64_t time) {
        const uint64_t forgiven = time - time / 10;
        return forgiven <= kSmoothFrame ? kGreen : forgiven <= kSlowFrame ? kYellow : kRed;
    }

    void fill(uint32_t x, uint32_t y, uint32_t width, uint32_t height, uint32_t color) {
        for (uint32_t row = y; row < y + height && x + width <= kWidth; ++row)
            std::fill_n(&pixels_[row * kWidth + x], width, color);
    }

    void write(std::string_view text) {
        constexpr uint32_t kDots = kGlyphWidth * kGlyphHeight;
        uint32_t x = kDot;
        for (const char letter : text) {
            const size_t index = kLetters.find(letter);
            for (uint32_t dot = 0; index != kLetters.npos && dot < kDots; ++dot) {
                if (kGlyphs[index] >> (kDots - 1 - dot) & 1)
                    fill(x + dot % kGlyphWidth * kDot, (1 + dot / kGlyphWidth) * kDot, kDot, kDot, kWhite);
            }
            x += (kGlyphWidth + 1) * kDot;
        }
    }

    std::array<uint64_t, kWidth> times_{}; // the newest last
    uint32_t frames_ = 0;
    std::array<uint32_t, size_t{kWidth} * kHeight> pixels_{};
};

class HudSwapchain final : public Swapchain {
public:
    HudSwapchain(hal::Device& device, std::unique_ptr<Swapchain> inner)
        : device_(&device), timeline_(device.create_timeline(0)), inner_(std::move(inner)),
          uploads_(inner_->images().size()), queue_(device.create_queue()) {}

    std::span<const Ref<hal::Image>> images() const override { return inner_->images(); }
    std::optional<uint32_t> acquire(uint64_t timeout_ns) override { return inner_->acquire(timeout_ns); }
    void wait_for_presents() override { inner_->wait_for_presents(); }
    SurfaceStatus status() override { return inner_->status(); }

    void present(const Frame& frame) override {
        const Clock::time_point now = Clock::now();
        if (const std::optional<Clock::time_point> last = std::exchange(last_present_, now))
            panel_.add_frame(std::chrono::duration_cast<std::chrono::microseconds>(now - *last).count());
        inner_->present({.image = frame.image, .ready = draw_panel(frame), .mode = frame.mode});
    }

private:
    struct Upload {
        Ref<hal::Memory> texels;
        Ref<hal::Encoder> encoder;
        uint64_t done = 0;
    };

    // Gives the point at which the frame is ready. With no memory for the panel, it goes without.
    hal::TimelinePoint draw_panel(const Frame& frame) {
        constexpr int64_t kPitch = kWidth * sizeof(uint32_t);
        Upload& upload = uploads_[frame.image];
        if (!upload.texels)
            upload = {device_->allocate(kPitch * kHeight), device_->create_encoder()};
        if (!upload.texels || !wait_until_ready(*device_, {timeline_.get(), upload.done}))
            return frame.ready;
        panel_.paint(upload.texels->map());

        hal::Image* image = images()[frame.image].get();
        const hal::Extent3D extent = {std::min(kWidth, image->desc().extent.width),
                                      std::min(kHeight, image->desc().extent.height)};
        hal::Encoder* const encoder = upload.encoder.get();
        encoder->reset();
        encoder->copy_buffer_to_image({.image = image, .extent = extent}, {upload.texels.get(), 0, kPitch});
        const hal::TimelinePoint done = {timeline_.get(), submits_ + 1};
        queue_->submit({{&frame.ready, frame.ready.timeline ? 1u : 0u}, {&encoder, 1}, {&done, 1}});
        upload.done = ++submits_;
        return done;
    }

    const Ref<hal::Device> device_;
    const Ref<hal::Timeline> timeline_;
    const std::unique_ptr<Swapchain> inner_;
    std::vector<Upload> uploads_; // by image
    const Ref<hal::Queue> queue_; // after what it uses, so that it is destroyed first and waits for its work
    uint64_t submits_ = 0;
    std::optional<Clock::time_point> last_present_;
    Panel panel_;
};

} // namespace

std::unique_ptr<Swapchain> add_hud(hal::Device& device, std::unique_ptr<Swapchain> swapchain) {
    return swapchain ? std::make_unique<HudSwapchain>(device, std::move(swapchain)) : nullptr;
}

} // namespace tepui::winsys
