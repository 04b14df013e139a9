#pragma once

#include "drivers/freedreno/hardware/registers.h"
#include "drivers/vulkan_tier/program.h"

// Where a program's stages find their descriptors and constants, and what passes between them.
namespace tepui::freedreno {

// A stage's constants start with the driver's own words. The program's follow, and then its literals.
enum DriverConstant : uint32_t {
    kFlippedHeight = 0,
    kIndexedMask = 1, // all ones in a draw with indices
    kDrawIndex = 4,   // an indirect draw writes these three
    kFirstVertexIndex = 5,
    kFirstInstanceIndex = 6,
    kWorkgroupCounts = 4,
    kDriverConstants = 8,
};

// One table of bindless descriptors serves a draw. Most resources have two entries: a texture and its
// sampler; an image to query and to access; a uniform buffer as words and as vectors.
class DescriptorTable {
public:
    struct Range {
        compiler::ResourceUsage resource;
        uint32_t first = 0;
        uint32_t in_set = 0; // the index of its first descriptor there
        bool is_rectangle = false;
    };

    explicit DescriptorTable(const vulkan_tier::LinkedProgram& program);

    static uint32_t entries_of(ir::ResourceKind kind);
    uint32_t first_entry(const ir::Immediates& resource) const;
    // The constants as a uniform buffer, and each stage's tables as words.
    uint32_t constants_entry() const { return resource_entries_; }
    uint32_t data_entry(ir::Stage stage) const {
        return resource_entries_ + 2 + (stage == ir::Stage::Fragment);
    }
    uint32_t size() const { return resource_entries_ + 4; }

    std::vector<Range> ranges;

private:
    uint32_t resource_entries_ = 0;
};

// The words of a shaded vertex. The fragment shader reads the first of them.
class VertexLayout {
public:
    struct Word {
        uint32_t location = 0;
        uint8_t component = 0;
        bool is_flat = false;
        bool is_written = false;
        const ir::Capture* capture = nullptr;
        uint32_t captured_word = 0; // in the buffer's vertex
    };
    // Up to four words that leave the shader in consecutive registers.
    struct Group {
        uint32_t first, count;
    };

    // Throws CompileError.
    explicit VertexLayout(const vulkan_tier::LinkedProgram& program);

    // kNoPlace if there is none.
    uint32_t find(uint32_t location, uint32_t component) const;

    std::vector<Word> words;
    std::vector<Group> groups;
    uint32_t varyings = 0;
    uint32_t position = kNoPlace, point_size = kNoPlace, layer = kNoPlace, distances = kNoPlace;
    uint32_t point_coordinates = kNoPlace;
    uint8_t clip_mask = 0, cull_mask = 0;

private:
    uint32_t append(uint32_t location, uint32_t component);
    void close_groups();
    void add_distances();
    void add_captures(const ir::Shader& shader);

    const compiler::ShaderUsage& written_;
    uint32_t grouped_ = 0;
};

} // namespace tepui::freedreno
