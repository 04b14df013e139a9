#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// The little that a host program needs to draw, once for GL and once for Vulkan.
namespace tepui::test {

using Vec4 = std::array<float, 4>;

// Bodies in GLSL 4.50, which both APIs take. They have `vec4 parameters`, `sampler2D image` and gl_VertexID.
struct Shaders {
    std::string vertex;
    std::string fragment;
};

struct Drawing {
    Vec4 parameters{};
    uint32_t vertices = 3;
    // Each draw has its number added to the last parameter.
    uint32_t draws = 1;
};

constexpr uint32_t kTextureSize = 16;
// RGBA8, filtered and repeated.
std::vector<uint32_t> texture_contents();

// A context or a device, with a square target of floats to which each fragment is added.
class Context {
public:
    virtual ~Context() = default;

    // False if they are refused, with whatever the API says of it in `log`.
    virtual bool use(const Shaders& shaders, std::string& log) = 0;
    // Clears the target, draws and submits. It does not wait.
    virtual void draw(const Drawing& drawing) = 0;
    virtual std::vector<Vec4> read() = 0;
    // Whether a request for this much memory gets the API's error for a lack of it.
    virtual bool runs_out_at(uint64_t bytes) = 0;
    // Gives the number to calls that compute with it on the caller's thread.
    virtual void set_state_from(float number) = 0;
};

// The system's loader, which is open for as long as this lives.
class Api {
public:
    virtual ~Api() = default;

    virtual uint32_t count_devices() = 0;
    // Ends the process with a failure unless it is Tepui's.
    virtual std::unique_ptr<Context> open(uint32_t size) = 0;
};

enum class EglPlatform : uint8_t { Surfaceless, Device, Default };

std::unique_ptr<Api> load_gl(EglPlatform platform = EglPlatform::Surfaceless);
std::unique_ptr<Api> load_vulkan();
// Makes their SPIR-V now, so that Context::use() does only the driver's work.
void precompile_for_vulkan(const Shaders& shaders);

[[noreturn]] void give_up(const char* what);
#define REQUIRE(...) ((__VA_ARGS__) ? void() : give_up(#__VA_ARGS__))

} // namespace tepui::test
