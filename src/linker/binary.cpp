// The bytes are a checksum and then the fields of the program, each list after its length.

#include "linker/binary.h"

#include "compiler/ir/fields.h"
#include "compiler/ir/serialize.h"
#include "util/digest.h"

#include <bit>
#include <cstring>
#include <xxhash.h>

namespace tepui::linker {

namespace {

using Checksum = uint64_t;

Checksum checksum(std::span<const uint8_t> payload) {
    static const uint64_t seed = build_id([] {});
    return XXH3_64bits_withSeed(payload.data(), payload.size(), seed);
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
        fields(resource.name, resource.type, resource.stages, resource.is_array, resource.patch,
               resource.written, resource.component, resource.blend_index, resource.count, resource.location,
               resource.location_step, resource.storage, resource.buffer, resource.offset,
               resource.array_stride, resource.top_level_count, resource.top_level_stride, resource.size,
               resource.members);
    }

    // That of a resource, which is neither an array nor a structure; or null.
    void field(const ir::Type*& type) {
        using enum ir::Type::Kind;
        ir::Type parts = type ? *type : ir::Type{.kind = Void};
        fields(parts.kind, parts.scalar, parts.bit_size, parts.components, parts.length, parts.row_major,
               parts.stride);
        record(parts.image);
        const bool is_numeric = parts.kind == Vector || parts.kind == Matrix;
        require(parts.kind != Array && parts.kind != Struct);
        require(!is_numeric || (parts.components >= 1 && parts.components <= ir::kMaxComponents &&
                                parts.length <= ir::kMaxComponents && std::has_single_bit(parts.bit_size) &&
                                parts.bit_size <= 64));
        if (output_ || is_damaged_ || parts.kind == Void)
            return;
        type = is_numeric ? ir::vector_type(parts.scalar, parts.components, parts.bit_size)
                          : ir::opaque_type(parts.kind, parts.image);
        if (parts.kind == Matrix)
            type = ir::matrix_type(type, parts.length, parts.stride, parts.row_major);
    }

    // Its members are all small choices.
    void record(ir::Record<void> record) {
        for (const ir::Field& member : record.fields)
            member.set(record.owner, choice(member.get(record.owner), member.highest));
    }

    // Not every byte is a value of a bool or an enum.
    uint8_t choice(uint8_t value, int64_t highest) {
        field(value);
        require(value <= highest);
        return is_damaged_ ? 0 : value;
    }

    void field(bool& value) {
        const bool chosen = choice(value, 1);
        if (!output_)
            value = chosen;
    }

    void require(bool holds) { is_damaged_ |= !holds; }

    void field(CapturedRange& range) {
        fields(range.output, range.first_scalar, range.scalar_count, range.offset, range.stride, range.buffer,
               range.stream);
    }

    void field(std::unique_ptr<ir::Shader>& shader) {
        std::vector<uint8_t> bytes = output_ ? ir::serialize(*shader) : std::vector<uint8_t>();
        field(bytes);
        if (!output_)
            shader = ir::deserialize(bytes);
        require(shader != nullptr);
    }

    template <typename T>
    void field(T& value) {
        if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(choice(static_cast<uint8_t>(value), ir::kEnumNames<T>.size() - 1));
        } else if constexpr (std::is_trivially_copyable_v<T>) {
            copy(&value, sizeof(value));
        } else {
            if constexpr (requires { value.resize(0); })
                value.resize(length(value.size()));
            if constexpr (std::is_arithmetic_v<typename T::value_type>) {
                if (!value.empty())
                    copy(value.data(), value.size() * sizeof(value[0]));
            } else {
                for (auto& element : value)
                    field(element);
            }
        }
    }

    template <typename... Fields>
    void fields(Fields&... values) {
        (field(values), ...);
    }

    // No element takes less than a byte.
    uint32_t length(uint32_t count) {
        field(count);
        require(output_ || count <= input_.size());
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
