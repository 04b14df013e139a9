#pragma once

#include "drivers/cpu/command/commands.h"

namespace tepui::cpu {

// The program and resources of one bind point. Draws share a snapshot until something in it changes.
class BindingState {
public:
    Program* program() const { return program_; }

    void bind_program(Program* program);
    void set_constants(uint32_t offset, std::span<const uint8_t> bytes);
    void set_slots(ir::ResourceKind kind, uint32_t first, std::span<const hal::Descriptor> descriptors);
    void bind_set(uint32_t index, const hal::BufferRange& set);

    bool is_stale() const { return stale_; }
    const Bindings* snapshot(Arena& arena) { return stale_ ? take_snapshot(arena) : snapshot_; }
    // Whether the last snapshot may have other images than the one before the last call.
    bool take_images_changed() { return std::exchange(images_changed_, false); }
    // Valid until the next call.
    std::span<const ImageClasses> classes(const ImageList& images);
    bool has_classes(const ImageList& images, std::span<const ImageClasses> expected) const;

private:
    static constexpr uint32_t kConstantsBit = 1 << kSlotTables;
    static constexpr uint32_t kSetsBit = kConstantsBit << 1;

    const Bindings* take_snapshot(Arena& arena);
    ImageClasses classes_at(const DescriptorRange& range) const;

    Program* program_ = nullptr;
    std::vector<uint8_t> constants_;
    std::array<std::vector<Descriptor>, kSlotTables> slots_;
    std::vector<ImageClasses> classes_;
    Bindings current_{};
    const Bindings* snapshot_ = nullptr;
    uint32_t stale_ = ~0u; // a bit for each table of slots, then the two above
    bool images_changed_ = true;
};

} // namespace tepui::cpu
