// The bytes are a checksum and then the fields of the program, each list after its length.

#include "linker/binary.h"

#include "compiler/ir/serialize.h"
#include "util/digest.h"

#include <cstring>
#include <xxhash.h>

namespace tepui::linker {

namespace {

using Checksum = uint64_t;

Checksum checksum(std::span<const uint8_t> payload) {
    static const uint64_t seed = build_id([] {});
    return XXH3_64bits_withSeed(payload.data(), payload.size(), seed);
}

// All that a type of a resource has.
struct TypeFields {
    ir::Type::Kind kind = ir::Type::Kind::Void;
    ir::Scalar scalar = ir::Scalar::Float;
    uint8_t bit_size = 0;
    uint8_t components = 0;
    uint8_t columns = 0;
    bool row_major = false;
    ir::ImageShape image;
    uint8_t padding = 0;
    uint32_t stride = 0;
};

TypeFields fields_of(const ir::Type* type) {
    if (!type)
        return {};
    return {type->kind,
            type->scalar,
            type->bit_size,
            type->components,
            static_cast<uint8_t>(type->length),
            type->row_major,
            type->image,
            0,
            type->stride};
}

const ir::Type* type_of(const TypeFields& fields) {
    using enum ir::Type::Kind;
    if (fields.kind != Vector && fields.kind != Matrix)
        return fields.kind == Void ? nullptr : ir::opaque_type(fields.kind, fields.image);
    const ir::Type* vector = ir::vector_type(fields.scalar, fields.components, fields.bit_size);
    return fields.kind == Vector ? vector
                                 : ir::matrix_type(vector, fields.columns, fields.stride, fields.row_major);
}

// One walk over the fields serves to write and to read them.
class Archive {
public:
    explicit Archive(std::vector<uint8_t>& output) : output_(&output) {}
    explicit Archive(std::span<const uint8_t> input) : input_(input) {}

    bool is_complete() const { return !is_damaged_ && input_.empty(); }

    void field(Program& program) {
        fields(program.shaders, program.separable, program.interleaved_capture, program.advanced_blending,
               program.smooth_colors, program.resources, program.locations, program.subroutine_locations,
               program.captures, program.upper_halves, program.default_block, program.units);
    }

private:
    void field(Resource& resource) {
        TypeFields type = fields_of(resource.type);
        fields(resource.name, type, resource.stages, resource.is_array, resource.patch, resource.written,
               resource.component, resource.blend_index, resource.count, resource.location,
               resource.location_step, resource.storage, resource.buffer, resource.offset,
               resource.array_stride, resource.top_level_count, resource.top_level_stride, resource.size,
               resource.members);
        if (!output_)
            resource.type = type_of(type);
    }

    void field(CapturedRange& range) {
        fields(range.output, range.first_scalar, range.scalar_count, range.offset, range.stride, range.buffer,
               range.stream);
    }

    void field(std::unique_ptr<ir::Shader>& shader) {
        std::vector<uint8_t> bytes = output_ ? ir::serialize(*shader) : std::vector<uint8_t>();
        field(bytes);
        if (!output_)
            shader = ir::deserialize(bytes);
        is_damaged_ |= !shader;
    }

    template <typename T>
    void field(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            copy(&value, sizeof(value));
        } else {
            if constexpr (requires { value.resize(0); })
                value.resize(length(value.size()));
            for (auto& element : value)
                field(element);
        }
    }

    template <typename... Fields>
    void fields(Fields&... values) {
        (field(values), ...);
    }

    // No element takes less than a byte.
    uint32_t length(uint32_t count) {
        field(count);
        is_damaged_ |= !output_ && count > input_.size();
        return is_damaged_ ? 0 : count;
    }

    void copy(void* value, size_t size) {
        if (output_) {
            output_->resize(output_->size() + size);
            std::memcpy(output_->data() + output_->size() - size, value, size);
        } else if (size <= input_.size()) {
            std::memcpy(value, input_.data(), size);
            input_ = input_.subspan(size);
        } else {
            is_damaged_ = true;
        }
    }

    std::vector<uint8_t>* output_ = nullptr;
    std::span<const uint8_t> input_;
    bool is_damaged_ = false;
};

} // namespace

std::vector<uint8_t> serialize(const Program& program) {
    std::vector<uint8_t> bytes(sizeof(Checksum));
    // Writing changes nothing.
    Archive(bytes).field(const_cast<Program&>(program));
    const Checksum sum = checksum(std::span(bytes).subspan(sizeof(sum)));
    std::memcpy(bytes.data(), &sum, sizeof(sum));
    return bytes;
}

std::unique_ptr<Program> deserialize(std::span<const uint8_t> bytes) {
    if (bytes.size() < sizeof(Checksum))
        return nullptr;
    const std::span<const uint8_t> payload = bytes.subspan(sizeof(Checksum));
    const Checksum sum = checksum(payload);
    if (std::memcmp(&sum, bytes.data(), sizeof(sum)) != 0)
        return nullptr;
    auto program = std::make_unique<Program>();
    Archive archive(payload);
    archive.field(*program);
    return archive.is_complete() ? std::move(program) : nullptr;
}

} // namespace tepui::linker
