#include "cpu/pipeline/canvas.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/text.h"
#include "compiler/pipeline.h"
#include "drivers/cpu/driver.h"
#include "tepui/program.h"

#include <stdexcept>

namespace tepui::test {

namespace {

// Copies input location n to output location n, or the first to the position.
std::unique_ptr<ir::Shader> pass_through(ir::Stage stage, const CanvasOptions& options) {
    auto shader = std::make_unique<ir::Shader>(stage);
    shader->entry = shader->add_function("main");
    ir::Builder b(*shader, *shader->entry);
    const auto copy = [&](int from, int to, ir::Builtin builtin) {
        ir::Variable* input =
            shader->add_variable(ir::Mode::shader_in, ir::vector_type(ir::Scalar::Float, 4));
        ir::Variable* output = shader->add_variable(ir::Mode::shader_out, input->type);
        input->location = from;
        output->location = to;
        output->builtin = builtin;
        (stage == ir::Stage::Vertex ? output : input)->interpolation = options.interpolation;
        ir::Value value = b.load(b.deref(input));
        for (int step = 0; from == 1 && step < options.sines; ++step)
            value = b.fsin(value);
        b.store(b.deref(output), value);
    };
    if (stage == ir::Stage::Vertex)
        copy(0, -1, ir::Builtin::Position);
    copy(stage == ir::Stage::Vertex ? 1 : 0, 0, ir::Builtin::None);
    b.return_();
    return shader;
}

} // namespace

Canvas::Canvas(const CanvasOptions& options) : device(cpu::open_device()), encoder(device->create_encoder()) {
    hal::ProgramDesc shaders;
    shaders.shaders.push_back(pass_through(ir::Stage::Vertex, options));
    std::string error;
    for (const char* text : options.later_stages) {
        std::unique_ptr<ir::Shader> shader = ir::parse(text, error);
        if (!shader || !compiler::prepare(*shader, error))
            throw std::runtime_error(error);
        shaders.shaders.push_back(std::move(shader));
    }
    shaders.shaders.push_back(pass_through(ir::Stage::Fragment, options));
    const Ref<hal::Program> program = device->create_program(std::move(shaders), error);
    kept_.emplace_back(program);

    const uint32_t samples = options.samples;
    hal::PassDesc pass{.area = {0, 0, kWidth, kHeight}, .samples = samples};
    pass.depth_stencil = {attachment(options.depth, samples), hal::LoadOp::Clear};
    pass.colors[0] = {attachment(Format::R32G32B32A32_SFLOAT, samples), hal::LoadOp::Clear};
    if (samples > 1)
        pass.colors[0].resolve = attachment(Format::R32G32B32A32_SFLOAT, 1);
    encoder->begin_pass(pass);

    hal::VertexLayout layout;
    layout.attributes[0] = {Format::R32G32B32A32_SFLOAT, 0, offsetof(TestVertex, position)};
    layout.attributes[1] = {Format::R32G32B32A32_SFLOAT, 0, offsetof(TestVertex, color)};
    encoder->set_vertex_layout(layout);
    encoder->set_viewport({0, 0, kWidth, kHeight});
    encoder->bind_program(hal::BindPoint::Graphics, program.get());
}

// The last one made is the one that is read.
hal::View* Canvas::attachment(Format format, uint32_t samples) {
    const Ref<hal::Image> image = device->create_image({.format = format,
                                                        .extent = {kWidth, kHeight},
                                                        .samples = samples,
                                                        .usage = hal::ImageUsage::Attachment,
                                                        .linear = samples == 1});
    const Ref<hal::Memory> memory = device->allocate(image->requirements().size);
    image->bind(memory, 0);
    if (samples == 1) {
        pixels_ = memory->map() + image->layout(0).offset;
        row_pitch_ = image->layout(0).row_pitch;
    }
    const hal::Aspect aspect = describe(format).is_depth_stencil() ? hal::Aspect::Depth : hal::Aspect::Color;
    const Ref<hal::View> view = device->create_view(image.get(), {.format = format, .aspect = aspect});
    kept_.emplace_back(view);
    return view.get();
}

TestVertex Canvas::at(float x, float y, float value, float z, float w) {
    return {{(2 * x / kWidth - 1) * w, (2 * y / kHeight - 1) * w, z * w, w}, {value, 0, 0, 1}};
}

hal::BufferRange Canvas::upload_bytes(const void* bytes, size_t size) {
    const Ref<hal::Memory> memory = device->allocate(size);
    std::memcpy(memory->map(), bytes, size);
    kept_.emplace_back(memory);
    return {memory.get(), 0, size};
}

void Canvas::add_colors() {
    hal::BlendState blend;
    blend.attachments[0].enabled = true;
    blend.attachments[0].color.destination = hal::BlendFactor::One;
    encoder->set_blend(blend);
}

void Canvas::set_vertices(const std::vector<TestVertex>& vertices) {
    const hal::VertexBuffer buffer{upload(vertices), sizeof(TestVertex)};
    encoder->set_vertex_buffers(0, {&buffer, 1});
}

void Canvas::draw(const std::vector<TestVertex>& vertices, hal::Topology topology) {
    set_vertices(vertices);
    encoder->draw({.topology = topology, .count = static_cast<uint32_t>(vertices.size())});
}

void Canvas::finish() {
    encoder->end_pass();
    submit();
}

void Canvas::submit() {
    hal::Encoder* recording = encoder.get();
    device->create_queue()->submit({.encoders = {&recording, 1}});
}

const Vec4& Canvas::pixel(int x, int y) const {
    return reinterpret_cast<const Vec4*>(pixels_ + y * row_pitch_)[x];
}

int Canvas::count_red(float value) const {
    int count = 0;
    for (int y = 0; y < kHeight; ++y) {
        for (int x = 0; x < kWidth; ++x)
            count += pixel(x, y)[0] == value;
    }
    return count;
}

} // namespace tepui::test
