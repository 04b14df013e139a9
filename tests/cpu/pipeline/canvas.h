#pragma once

#include "compiler/ir/shader.h"
#include "tepui/hal.h"

namespace tepui::test {

using Vec4 = std::array<float, 4>;

struct TestVertex {
    Vec4 position;
    Vec4 color;
};

struct CanvasOptions {
    uint32_t samples = 1;
    ir::Interpolation interpolation = ir::Interpolation::Smooth;
    Format depth = Format::D32_SFLOAT;
    int sines = 0;                         // taken of the colour, one after another, in the vertex shader
    std::vector<const char*> later_stages; // as text, between the vertex and the fragment shader
};

// A float colour buffer and a depth buffer on the CPU driver, with a program that interpolates a colour.
class Canvas {
public:
    // Not multiples of the tile or the quad, so that every kind of edge occurs.
    static constexpr int kWidth = 151;
    static constexpr int kHeight = 133;

    explicit Canvas(const CanvasOptions& options = {});

    // The vertex at these window coordinates.
    static TestVertex at(float x, float y, float value, float z = 0.5f, float w = 1);

    template <typename T>
    hal::BufferRange upload(const std::vector<T>& values) {
        return upload_bytes(values.data(), values.size() * sizeof(T));
    }
    void add_colors();
    void set_vertices(const std::vector<TestVertex>& vertices);
    void draw(const std::vector<TestVertex>& vertices, hal::Topology topology = hal::Topology::Triangles);
    // Ends the pass, and runs it.
    void finish();
    // Runs the recording again.
    void submit();

    const Vec4& pixel(int x, int y) const;
    int count_red(float value) const;

    Ref<hal::Device> device;
    Ref<hal::Encoder> encoder;

private:
    hal::BufferRange upload_bytes(const void* bytes, size_t size);
    hal::View* attachment(Format format, uint32_t samples);

    std::vector<Ref<RefCounted>> kept_;
    const uint8_t* pixels_ = nullptr;
    uint64_t row_pitch_ = 0;
};

} // namespace tepui::test
