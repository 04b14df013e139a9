#include "virtual_gpu/vc4/frame.h"
#include "virtual_gpu/vc4/texture_unit.h"

#include <algorithm>
#include <utility>
#include <vc4_drm.h>

namespace tepui::vc4 {

namespace {

constexpr unsigned kShadersInRecord = 3;
constexpr unsigned kLastFace = 5;

const uint8_t* take(std::span<const uint8_t>& stream, size_t size, const char* what) {
    if (size > stream.size())
        fault("the submit's %s run out", what);
    return std::exchange(stream, stream.subspan(size)).data();
}

std::vector<uint32_t> take_words(std::span<const uint8_t>& stream, size_t count, const char* what) {
    const uint8_t* bytes = take(stream, count * sizeof(uint32_t), what);
    std::vector<uint32_t> words(count);
    std::copy_n(bytes, count * sizeof(uint32_t), reinterpret_cast<uint8_t*>(words.data()));
    return words;
}

void check_texture(const TextureSetup& setup, size_t buffer_size) {
    if (setup.base.is_cube && !setup.cube.face_stride)
        fault("a cube map has no stride between its faces");
    const uint64_t last_face = setup.base.is_cube ? uint64_t{kLastFace} * setup.cube.face_stride : 0;
    if (setup.base.offset + last_face + setup.level(0).size() > buffer_size)
        fault("a texture ends outside its buffer");
    uint32_t smaller_levels = 0;
    for (uint32_t level = 1; level <= setup.base.last_level; ++level)
        smaller_levels += setup.level(level).size();
    if (smaller_levels > setup.base.offset)
        fault("a texture's levels start before its buffer");
}

} // namespace

const virtual_gpu::Buffer& BufferList::data(uint32_t index) const {
    if (index >= entries.size() || entries[index].shader)
        fault("the submit's buffer %u is missing, or is a shader", index);
    return *entries[index].buffer;
}

std::shared_ptr<const Shader> BufferList::shader(uint32_t index) const {
    if (index >= entries.size() || !entries[index].shader)
        fault("the submit's buffer %u is not a shader", index);
    return entries[index].shader;
}

RecordReader::RecordReader(const drm_vc4_submit_cl& submit, const BufferList& buffers,
                           virtual_gpu::Kernel& kernel)
    : buffers_(buffers), usage_(kernel.usage),
      records_(kernel.caller.read_array<uint8_t>(submit.shader_rec, submit.shader_rec_size)),
      uniforms_(kernel.caller.read_array<uint8_t>(submit.uniforms, submit.uniforms_size)),
      records_left_(records_), uniforms_left_(uniforms_), count_left_(submit.shader_rec_count) {}

void RecordReader::relocate(const Lookup& lookup, const virtual_gpu::Buffer& buffer,
                            std::vector<uint32_t>& uniforms) {
    std::array<uint32_t, kMostLookupWrites> words{};
    for (size_t index = 0; index < words.size(); ++index)
        words[index] = lookup.parameters[index] ? uniforms[*lookup.parameters[index]] : 0;
    if (lookup.is_direct) {
        usage_.note("Shader reads memory");
        if (uint64_t{words[0]} + words[1] + sizeof(uint32_t) > buffer.bytes.size())
            fault("a shader's clamp lets it read outside its buffer");
    } else {
        usage_.note(TextureBase::kLayout, &words[0]);
        usage_.note(TextureSampling::kLayout, &words[1]);
        if (words[2])
            usage_.note(TextureCube::kLayout, &words[2]);
        if (words[3])
            fault("a texture lookup has an unknown fourth parameter");
        check_texture(TextureSetup(words), buffer.bytes.size());
    }
    uniforms[*lookup.parameters[0]] += buffer.address;
}

BoundShader RecordReader::bind_shader(uint32_t index) {
    BoundShader bound = {buffers_.shader(index)};
    const std::vector<Lookup>& lookups = bound.shader->lookups;
    const std::vector<uint32_t> textures = take_words(uniforms_left_, lookups.size(), "uniforms");
    bound.uniforms = take_words(uniforms_left_, bound.shader->uniform_count, "uniforms");
    for (size_t lookup = 0; lookup < lookups.size(); ++lookup)
        relocate(lookups[lookup], buffers_.data(textures[lookup]), bound.uniforms);
    for (uint32_t uniform : bound.shader->address_uniforms)
        bound.uniforms[uniform] = kUniformsAddress;
    return bound;
}

Pipeline RecordReader::next(unsigned attribute_count) {
    if (count_left_-- == 0)
        fault("the binning list has more shader states than the submit declares");
    const auto indices = take_words(records_left_, kShadersInRecord + attribute_count, "shader records");
    const auto read = [this]<typename Record>(Record& record) {
        record = usage_.decode<Record>(take(records_left_, Record::kBytes, "shader records"));
    };
    Pipeline pipeline;
    read(pipeline.header);
    read(pipeline.vertex_record);
    read(pipeline.coordinate_record);
    pipeline.fragment = bind_shader(indices[0]);
    pipeline.vertex = bind_shader(indices[1]);
    pipeline.coordinate = bind_shader(indices[2]);
    if (pipeline.header.is_single_threaded == pipeline.fragment.shader->is_threaded ||
        pipeline.vertex.shader->is_threaded || pipeline.coordinate.shader->is_threaded)
        fault("a shader's threading is not that of its record");

    for (unsigned index = 0; index < attribute_count; ++index) {
        AttributeRecord& attribute = pipeline.attributes.emplace_back();
        read(attribute);
        const virtual_gpu::Buffer& buffer = buffers_.data(indices[kShadersInRecord + index]);
        const uint64_t first_end = uint64_t{attribute.offset} + attribute.size;
        if (first_end > buffer.bytes.size())
            fault("attribute %u starts outside its buffer", index);
        if (attribute.stride)
            pipeline.vertex_limit =
                std::min(pipeline.vertex_limit, (buffer.bytes.size() - first_end) / attribute.stride + 1);
        attribute.offset += buffer.address;
    }
    return pipeline;
}

} // namespace tepui::vc4
