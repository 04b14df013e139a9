#include "drivers/cpu/command/binding_state.h"

#include "util/bits.h"

#include <algorithm>
#include <bit>

namespace tepui::cpu {

namespace {

template <typename T>
void grow(std::vector<T>& vector, size_t size) {
    if (vector.size() < size)
        vector.resize(size);
}

ImageClasses shared_classes(std::span<const Descriptor> descriptors) {
    ImageClasses shared = classes_of(descriptors[0].image);
    for (const Descriptor& descriptor : descriptors.subspan(1)) {
        const ImageClasses own = classes_of(descriptor.image);
        shared.view = own.view == shared.view ? own.view : kUnknownClass;
        shared.sampler = own.sampler == shared.sampler ? own.sampler : kUnknownClass;
    }
    return shared;
}

} // namespace

void BindingState::bind_program(Program* program) {
    if (std::exchange(program_, program) == program)
        return;
    stale_ = ~0u;
    images_changed_ = true;
}

void BindingState::set_constants(uint32_t offset, std::span<const uint8_t> bytes) {
    grow(constants_, offset + bytes.size());
    if (std::equal(bytes.begin(), bytes.end(), constants_.begin() + offset))
        return;
    std::copy(bytes.begin(), bytes.end(), constants_.begin() + offset);
    stale_ |= kConstantsBit;
}

void BindingState::set_slots(ir::ResourceKind kind, uint32_t first,
                             std::span<const hal::Descriptor> descriptors) {
    std::vector<Descriptor>& table = slots_[static_cast<unsigned>(kind)];
    grow(table, first + descriptors.size());
    using Words = std::array<uint64_t, 2>;
    bool changed = false;
    for (const hal::Descriptor& descriptor : descriptors) {
        const auto words = std::bit_cast<Words>(make_descriptor(kind, descriptor));
        const auto old =
            std::bit_cast<Words>(std::exchange(table[first++], std::bit_cast<Descriptor>(words)));
        changed |= (words[0] ^ old[0]) | (words[1] ^ old[1]);
    }
    if (!changed)
        return;
    stale_ |= 1 << static_cast<unsigned>(kind);
    images_changed_ |= kind >= ir::ResourceKind::Texture;
}

void BindingState::bind_set(uint32_t index, const hal::BufferRange& set) {
    current_.tables[kSlotTables + index] = reinterpret_cast<const Descriptor*>(address_of(set));
    stale_ |= kSetsBit;
    images_changed_ = true;
}

const Bindings* BindingState::take_snapshot(Arena& arena) {
    if (stale_ & kConstantsBit) {
        grow(constants_, program_->constants_size);
        current_.constants = arena.copy<uint8_t>({constants_.data(), program_->constants_size}).data();
    }
    for (unsigned table : SetBits(stale_ & low_bits(kSlotTables))) {
        if (const uint32_t count = program_->slot_counts[table]) {
            grow(slots_[table], count);
            current_.tables[table] = arena.copy<Descriptor>({slots_[table].data(), count}).data();
        }
    }
    stale_ = 0;
    return snapshot_ = arena.make<Bindings>(current_);
}

std::span<const ImageClasses> BindingState::classes(const ImageList& images) {
    classes_.clear();
    for (const DescriptorRange& range : images)
        classes_.push_back(classes_at(range));
    return classes_;
}

bool BindingState::has_classes(const ImageList& images, std::span<const ImageClasses> expected) const {
    return std::ranges::equal(images, expected, {},
                              [this](const DescriptorRange& range) { return classes_at(range); });
}

ImageClasses BindingState::classes_at(const DescriptorRange& range) const {
    return shared_classes({current_.tables[range.first.table] + range.first.element, range.count});
}

} // namespace tepui::cpu
