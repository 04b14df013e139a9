// Two linked rings, drawn offscreen by Vulkan 1.0. It uses only the C library, so that it cross-compiles as
// the shim does, and runs on Mesa's arm64 drivers too.
//
// Usage: vulkan_scenes SCENE            writes the picture, as a PPM file
//        vulkan_scenes SCENE PICTURE    compares it with one that was written, and reports as piglit does

#include "device.h"

#include <stdio.h>
#include <string.h>

namespace tepui::test {
namespace {

#include "pattern.comp.h"
#include "torus.frag.h"
#include "torus.vert.h"

struct Scene {
    const char* name;
    bool is_textured; // from an upload, with mipmaps by blits; and blended
    bool is_computed; // the texture, and the count of an indirect draw
    VkSampleCountFlagBits samples;
};
constexpr Scene kScenes[] = {{"plain", false, false, VK_SAMPLE_COUNT_1_BIT},
                             {"textured", true, false, VK_SAMPLE_COUNT_1_BIT},
                             {"computed", true, true, VK_SAMPLE_COUNT_1_BIT},
                             {"multisampled", true, false, VK_SAMPLE_COUNT_4_BIT}};

constexpr VkExtent2D kSize = {200, 150};
constexpr uint32_t kPixels = kSize.width * kSize.height;
constexpr int32_t kPatternSize = 64, kPatternLevels = 7, kBlockSize = 8;
constexpr uint16_t kSteps = 24;
constexpr uint32_t kIndexCount = 6 * kSteps * kSteps, kRings = 2;
constexpr double kSquaredErrorAt30Db = 255.0 * 255.0 / 1000;
constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;

constexpr VkImageSubresourceLayers level_of(uint32_t level) {
    return {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1};
}

class Painter {
public:
    explicit Painter(const Scene& scene) : scene_(scene) {}

    // Four bytes a pixel.
    const uint8_t* paint() {
        bind_resources();
        scene_.is_computed ? compute_pattern() : upload_pattern();
        make_mipmaps();
        const Image picture = device_.make_image(
            kColorFormat, kSize, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
        bind_pipeline(begin_pass(picture));
        draw_rings();
        vkCmdEndRenderPass(commands_);
        device_.barrier();
        const Buffer pixels = device_.make_buffer(kPixels * sizeof(uint32_t), nullptr);
        const VkBufferImageCopy whole = {0, 0, 0, level_of(0), {}, {kSize.width, kSize.height, 1}};
        vkCmdCopyImageToBuffer(commands_, picture.handle, kGeneral, pixels.handle, 1, &whole);
        device_.submit_and_wait();
        return pixels.bytes;
    }

private:
    void bind_resources() {
        constexpr uint32_t kCount = 4;
        constexpr VkDescriptorPoolSize kKinds[kCount] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                                         {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
                                                         {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1},
                                                         {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
        VkDescriptorSetLayoutBinding bindings[kCount];
        for (uint32_t index = 0; index < kCount; ++index)
            bindings[index] = {index, kKinds[index].type, 1,
                               index < 2 ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT};
        const VkDescriptorSetLayout set_layout =
            device_.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                         {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, kCount, bindings});
        const VkPushConstantRange constants = {VK_SHADER_STAGE_VERTEX_BIT, 0, 2 * sizeof(float)};
        layout_ = device_.make(
            vkCreatePipelineLayout, vkDestroyPipelineLayout,
            {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &constants});
        const VkDescriptorPool pool =
            device_.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                         {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, kCount, kKinds});
        const VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                 pool, 1, &set_layout};
        VkDescriptorSet set{};
        check(vkAllocateDescriptorSets(device_.handle, &one, &set));

        constexpr float kLight[] = {0.36f, -0.48f, -0.8f, 0.25f};
        const VkSampler sampler = device_.make(vkCreateSampler, vkDestroySampler,
                                               {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                                .magFilter = VK_FILTER_LINEAR,
                                                .minFilter = VK_FILTER_LINEAR,
                                                .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                                .maxLod = VK_LOD_CLAMP_NONE});
        const VkDescriptorBufferInfo buffers[kCount] = {
            {device_.make_buffer(sizeof(kLight), kLight).handle, 0, VK_WHOLE_SIZE},
            {},
            {},
            {indirect_.handle, 0, VK_WHOLE_SIZE}};
        const VkDescriptorImageInfo images[kCount] = {
            {},
            {sampler, pattern_.view, kGeneral},
            {{}, device_.make_view(pattern_.handle, kColorFormat, 1), kGeneral}};
        for (uint32_t index = 0; index < kCount; ++index) {
            const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                                .dstSet = set,
                                                .dstBinding = index,
                                                .descriptorCount = 1,
                                                .descriptorType = kKinds[index].type,
                                                .pImageInfo = &images[index],
                                                .pBufferInfo = &buffers[index]};
            vkUpdateDescriptorSets(device_.handle, 1, &write, 0, nullptr);
        }
        vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &set, 0, nullptr);
        vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set, 0, nullptr);
    }

    void upload_pattern() {
        uint32_t texels[kPatternSize][kPatternSize];
        for (uint32_t y = 0; y < kPatternSize; ++y) {
            for (uint32_t x = 0; x < kPatternSize; ++x)
                texels[y][x] = (x ^ y) & kBlockSize ? 0xffffffff : 0xff400000 | 4 * y << 8 | 4 * x;
        }
        const VkBufferImageCopy whole = {0, 0, 0, level_of(0), {}, {kPatternSize, kPatternSize, 1}};
        vkCmdCopyBufferToImage(commands_, device_.make_buffer(sizeof(texels), texels).handle, pattern_.handle,
                               kGeneral, 1, &whole);
    }

    void compute_pattern() {
        const VkComputePipelineCreateInfo info = {
            VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
            device_.make_stage(VK_SHADER_STAGE_COMPUTE_BIT, pattern_comp, sizeof(pattern_comp)), layout_};
        VkPipeline pipeline{};
        check(vkCreateComputePipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
        device_.own(pipeline, vkDestroyPipeline);
        vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdDispatch(commands_, kPatternSize / kBlockSize, kPatternSize / kBlockSize, 1);
    }

    void make_mipmaps() {
        for (uint32_t level = 1; level < kPatternLevels; ++level) {
            const int32_t size = kPatternSize >> level;
            const VkImageBlit halving = {
                level_of(level - 1), {{}, {2 * size, 2 * size, 1}}, level_of(level), {{}, {size, size, 1}}};
            device_.barrier();
            vkCmdBlitImage(commands_, pattern_.handle, kGeneral, pattern_.handle, kGeneral, 1, &halving,
                           VK_FILTER_LINEAR);
        }
        device_.barrier();
    }

    VkRenderPass begin_pass(const Image& picture) {
        const bool resolves = scene_.samples > VK_SAMPLE_COUNT_1_BIT;
        const auto make_attachment = [&](VkFormat format, VkImageUsageFlags usage) {
            return device_.make_image(format, kSize, usage, 1, scene_.samples).view;
        };
        const VkImageView views[] = {
            make_attachment(kDepthFormat, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
            resolves ? make_attachment(kColorFormat, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) : picture.view,
            picture.view};
        const auto describe = [](VkFormat format, VkSampleCountFlagBits samples, VkAttachmentLoadOp load) {
            return VkAttachmentDescription{.format = format,
                                           .samples = samples,
                                           .loadOp = load,
                                           .initialLayout = kGeneral,
                                           .finalLayout = kGeneral};
        };
        const VkAttachmentDescription attachments[] = {
            describe(kDepthFormat, scene_.samples, VK_ATTACHMENT_LOAD_OP_CLEAR),
            describe(kColorFormat, scene_.samples, VK_ATTACHMENT_LOAD_OP_CLEAR),
            describe(kColorFormat, VK_SAMPLE_COUNT_1_BIT, VK_ATTACHMENT_LOAD_OP_DONT_CARE)};
        constexpr VkAttachmentReference kDepth = {0, kGeneral}, kColor = {1, kGeneral},
                                        kResolve = {2, kGeneral};
        const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                              .pColorAttachments = &kColor,
                                              .pResolveAttachments = resolves ? &kResolve : nullptr,
                                              .pDepthStencilAttachment = &kDepth};
        const uint32_t count = resolves ? 3 : 2;
        const VkRenderPass pass = device_.make(
            vkCreateRenderPass, vkDestroyRenderPass,
            {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, count, attachments, 1, &subpass});
        const VkFramebuffer framebuffer = device_.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                                                       {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0,
                                                        pass, count, views, kSize.width, kSize.height, 1});
        const VkClearValue clears[] = {{.depthStencil = {1}}, {.color = {{0.1f, 0.15f, 0.2f, 1}}}};
        const VkRenderPassBeginInfo begin = {
            VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{}, kSize}, 2, clears};
        vkCmdBeginRenderPass(commands_, &begin, VK_SUBPASS_CONTENTS_INLINE);
        return pass;
    }

    void bind_pipeline(VkRenderPass pass) {
        const VkBool32 is_textured = scene_.is_textured;
        const VkSpecializationMapEntry entry = {0, 0, sizeof(is_textured)};
        const VkSpecializationInfo choice = {1, &entry, sizeof(is_textured), &is_textured};
        VkPipelineShaderStageCreateInfo stages[] = {
            device_.make_stage(VK_SHADER_STAGE_VERTEX_BIT, torus_vert, sizeof(torus_vert)),
            device_.make_stage(VK_SHADER_STAGE_FRAGMENT_BIT, torus_frag, sizeof(torus_frag))};
        stages[1].pSpecializationInfo = &choice;
        const VkVertexInputBindingDescription buffers[] = {
            {0, 2 * sizeof(float), VK_VERTEX_INPUT_RATE_VERTEX},
            {1, sizeof(uint32_t), VK_VERTEX_INPUT_RATE_INSTANCE}};
        const VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32G32_SFLOAT},
                                                                {1, 1, VK_FORMAT_R8G8B8A8_UNORM}};
        const VkPipelineVertexInputStateCreateInfo input = {
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 2, buffers, 2, attributes};
        const VkPipelineInputAssemblyStateCreateInfo assembly = {
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkViewport viewport = {0, 0, kSize.width, kSize.height, 0, 1};
        const VkRect2D scissor = {{}, kSize};
        const VkPipelineViewportStateCreateInfo viewports = {
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
        const VkPipelineRasterizationStateCreateInfo raster = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .cullMode = VK_CULL_MODE_BACK_BIT,
            .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo multisample = {
            VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, scene_.samples};
        const VkPipelineDepthStencilStateCreateInfo depth = {
            VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            nullptr,
            0,
            true,
            true,
            VK_COMPARE_OP_LESS};
        const VkPipelineColorBlendAttachmentState over = {.blendEnable = is_textured,
                                                          .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
                                                          .dstColorBlendFactor =
                                                              VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                          .colorWriteMask = 0xf};
        const VkPipelineColorBlendStateCreateInfo blend = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments = &over};
        const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                   .stageCount = 2,
                                                   .pStages = stages,
                                                   .pVertexInputState = &input,
                                                   .pInputAssemblyState = &assembly,
                                                   .pViewportState = &viewports,
                                                   .pRasterizationState = &raster,
                                                   .pMultisampleState = &multisample,
                                                   .pDepthStencilState = &depth,
                                                   .pColorBlendState = &blend,
                                                   .layout = layout_,
                                                   .renderPass = pass};
        VkPipeline pipeline{};
        check(vkCreateGraphicsPipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
        device_.own(pipeline, vkDestroyPipeline);
        vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    }

    void draw_rings() {
        constexpr uint16_t kRow = kSteps + 1, kCorners[] = {0, 1, kRow, kRow, 1, kRow + 1};
        float turns[kRow * kRow][2];
        uint16_t indices[kIndexCount], *next = indices;
        for (uint16_t tube = 0; tube < kRow; ++tube) {
            for (uint16_t ring = 0; ring < kRow; ++ring) {
                const uint16_t vertex = tube * kRow + ring;
                turns[vertex][0] = static_cast<float>(ring) / kSteps;
                turns[vertex][1] = static_cast<float>(tube) / kSteps;
                if (ring == kSteps || tube == kSteps)
                    continue;
                for (const uint16_t corner : kCorners)
                    *next++ = vertex + corner;
            }
        }
        constexpr uint32_t kTints[kRings] = {0xff60a0ff, 0xc0ffd080};
        const VkBuffer buffers[] = {device_.make_buffer(sizeof(turns), turns).handle,
                                    device_.make_buffer(sizeof(kTints), kTints).handle};
        constexpr VkDeviceSize kOffsets[2] = {};
        vkCmdBindVertexBuffers(commands_, 0, 2, buffers, kOffsets);
        vkCmdBindIndexBuffer(commands_, device_.make_buffer(sizeof(indices), indices).handle, 0,
                             VK_INDEX_TYPE_UINT16);
        constexpr float kPlacement[] = {0.6f, 1};
        vkCmdPushConstants(commands_, layout_, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(kPlacement), kPlacement);
        if (scene_.is_computed)
            vkCmdDrawIndexedIndirect(commands_, indirect_.handle, 0, 1, 0);
        else
            vkCmdDrawIndexed(commands_, kIndexCount, kRings, 0, 0, 0);
    }

    static constexpr VkDrawIndexedIndirectCommand kNoInstances = {kIndexCount};

    const Scene& scene_;
    const Device device_;
    const VkCommandBuffer commands_ = device_.commands;
    const Buffer indirect_ = device_.make_buffer(sizeof(kNoInstances), &kNoInstances);
    const Image pattern_ =
        device_.make_image(kColorFormat, {kPatternSize, kPatternSize},
                           VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT,
                           kPatternLevels);
    VkPipelineLayout layout_{};
};

int write_picture(const uint8_t* pixels) {
    printf("P6\n%u %u\n255\n", kSize.width, kSize.height);
    for (size_t pixel = 0; pixel < kPixels; ++pixel)
        fwrite(pixels + 4 * pixel, 3, 1, stdout);
    return 0;
}

int compare_picture(const uint8_t* pixels, const char* path) {
    static uint8_t expected[kPixels][3];
    char line[32];
    FILE* file = fopen(path, "rb");
    bool is_read = file;
    for (int header = 0; header < 3; ++header)
        is_read = is_read && fgets(line, sizeof(line), file);
    is_read = is_read && fread(expected, sizeof(expected), 1, file);
    if (file)
        fclose(file);
    double error = 0;
    for (size_t pixel = 0; pixel < kPixels; ++pixel) {
        for (size_t channel = 0; channel < 3; ++channel) {
            const int difference = pixels[4 * pixel + channel] - expected[pixel][channel];
            error += difference * difference / (3.0 * kPixels);
        }
    }
    const bool passes = is_read && error <= kSquaredErrorAt30Db;
    printf("mean squared error %.2f, where 30 dB is %.2f\n", error, kSquaredErrorAt30Db);
    printf("PIGLIT: {\"result\": \"%s\" }\n", passes ? "pass" : "fail");
    return !passes;
}

} // namespace
} // namespace tepui::test

int main(int count, char** arguments) {
    using namespace tepui::test;
    for (const Scene& scene : kScenes) {
        if (count > 1 && strcmp(arguments[1], scene.name) == 0) {
            Painter painter(scene);
            const uint8_t* pixels = painter.paint();
            return count > 2 ? compare_picture(pixels, arguments[2]) : write_picture(pixels);
        }
    }
    fprintf(stderr, "usage: vulkan_scenes plain|textured|computed|multisampled [PICTURE]\n");
    return 2;
}
