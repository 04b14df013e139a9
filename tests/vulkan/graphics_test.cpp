#include "vulkan/fixture.h"

namespace tepui::test {
namespace {

using Floats = std::array<float, 4>;

constexpr auto kGraphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
constexpr VkAttachmentReference kFirst = {0, VK_IMAGE_LAYOUT_GENERAL};
constexpr VkAttachmentReference kSecond = {1, VK_IMAGE_LAYOUT_GENERAL};
constexpr VkSubpassDescription kDrawToFirst = {.colorAttachmentCount = 1, .pColorAttachments = &kFirst};

Words filled(uint32_t pixel) {
    return Words(kSize * kSize, pixel);
}

// Cleared to zero. Only the last attachment is stored.
struct PassOptions {
    std::vector<Image> images;
    std::vector<VkSubpassDescription> subpasses = {kDrawToFirst};
    std::vector<VkSubpassDependency> dependencies;
    VkSampleCountFlagBits first_samples = VK_SAMPLE_COUNT_1_BIT;
    const void* next = nullptr;
};

class Graphics : public Vulkan {
protected:
    void make_pass(const PassOptions& options) {
        std::vector<VkAttachmentDescription> attachments;
        std::vector<VkImageView> views;
        for (const Image& image : options.images) {
            attachments.push_back({0, kFormat, views.empty() ? options.first_samples : VK_SAMPLE_COUNT_1_BIT,
                                   VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                   VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                   VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL});
            views.push_back(image.view);
        }
        attachments.back().storeOp = VK_ATTACHMENT_STORE_OP_STORE;
        pass = make(vkCreateRenderPass, vkDestroyRenderPass,
                    {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, options.next, 0, uint32_t(attachments.size()),
                     attachments.data(), uint32_t(options.subpasses.size()), options.subpasses.data(),
                     uint32_t(options.dependencies.size()), options.dependencies.data()});
        framebuffer_ = make(vkCreateFramebuffer, vkDestroyFramebuffer,
                            {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass,
                             uint32_t(views.size()), views.data(), kSize, kSize, 1});
        attachment_count_ = views.size();
    }

    // Runs the pass, with one triangle from a pipeline in each subpass.
    void draw(const std::vector<VkPipeline>& pipelines, const Bindings& bindings,
              const Floats& constants = {}) {
        const std::vector<VkClearValue> zeros(attachment_count_);
        const VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                             nullptr,
                                             pass,
                                             framebuffer_,
                                             {{}, {kSize, kSize}},
                                             attachment_count_,
                                             zeros.data()};
        run([&](VkCommandBuffer commands) {
            vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
            vkCmdBindDescriptorSets(commands, kGraphics, bindings.layout, 0, 1, &bindings.set, 0, nullptr);
            vkCmdPushConstants(commands, bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof(constants),
                               &constants);
            for (VkPipeline pipeline : pipelines) {
                if (pipeline != pipelines.front())
                    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
                vkCmdBindPipeline(commands, kGraphics, pipeline);
                vkCmdDraw(commands, 3, 1, 0, 0);
            }
            vkCmdEndRenderPass(commands);
        });
    }

    VkRenderPass pass{};

private:
    VkFramebuffer framebuffer_{};
    uint32_t attachment_count_ = 0;
};

TEST_F(Graphics, PushConstantsGiveTheColor) {
    const Image target = make_image();
    make_pass({{target}});
    const Bindings bindings = make_bindings({});
    draw({make_graphics({.layout = bindings.layout, .pass = pass})}, bindings, {1, 0.2f, 0, 0.6f});
    EXPECT_EQ(read_image(target), filled(0x990033ff));
}

TEST_F(Graphics, MinificationChoosesTheLevel) {
    const Image texture = make_image({.levels = 3});
    const VkClearColorValue colors[] = {{{1, 0, 0, 0}}, {{0, 1, 0, 0}}};
    const auto level = [](uint32_t index) {
        return VkImageSubresourceRange{VK_IMAGE_ASPECT_COLOR_BIT, index, 1, 0, 1};
    };
    run([&](VkCommandBuffer commands) {
        constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL,
                                kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                kTarget = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
        for (const VkImageSubresourceRange& range : {level(0), level(1)})
            vkCmdClearColorImage(commands, texture.handle, kGeneral, &colors[range.baseMipLevel], 1, &range);
        const VkImageBlit first_to_last = {{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                           {{}, {8, 8, 1}},
                                           {VK_IMAGE_ASPECT_COLOR_BIT, 2, 0, 1},
                                           {{}, {2, 2, 1}}};
        transition(commands, texture.handle, kGeneral, kSource, level(0));
        transition(commands, texture.handle, kGeneral, kTarget, level(2));
        vkCmdBlitImage(commands, texture.handle, kSource, texture.handle, kTarget, 1, &first_to_last,
                       VK_FILTER_LINEAR);
        transition(commands, texture.handle, kSource, kGeneral, level(0));
        transition(commands, texture.handle, kTarget, kGeneral, level(2));
    });
    const Image target = make_image();
    make_pass({{target}});
    const Bindings bindings =
        make_bindings({{.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                        .image = {make_sampler(), texture.view, VK_IMAGE_LAYOUT_GENERAL}}});
    const VkPipeline pipeline = make_graphics(
        {.vertex = "textured.vert", .fragment = "minify.frag", .layout = bindings.layout, .pass = pass});
    for (const auto& [scale, pixel] : {std::pair{1.0f, 0xffu}, {2.0f, 0xff00u}, {4.0f, 0xffu}}) {
        draw({pipeline}, bindings, {scale});
        EXPECT_EQ(read_image(target), filled(pixel)) << scale;
    }
}

TEST_F(Graphics, ASubpassReadsTheOneBefore) {
    const Image between = make_image(), target = make_image();
    const VkSubpassDescription second = {.inputAttachmentCount = 1,
                                         .pInputAttachments = &kFirst,
                                         .colorAttachmentCount = 1,
                                         .pColorAttachments = &kSecond};
    const VkSubpassDependency in_order = {0,
                                          1,
                                          VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                          VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                                          VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                          VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};
    make_pass({{between, target}, {kDrawToFirst, second}, {in_order}});
    const Bindings bindings = make_bindings({{.type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
                                              .image = {nullptr, between.view, VK_IMAGE_LAYOUT_GENERAL}}});
    draw({make_graphics({.vertex = "half_column.vert", .layout = bindings.layout, .pass = pass}),
          make_graphics(
              {.fragment = "swap_channels.frag", .layout = bindings.layout, .pass = pass, .subpass = 1})},
         bindings, {1, 0.2f, 0, 1});
    const Words pixels = read_image(target);
    EXPECT_EQ(pixels[3], 0xffff3300);
    EXPECT_EQ(pixels[5], 0u);
}

TEST_F(Graphics, FourSamplesResolveToTheirAverage) {
    const Image samples = make_image({.samples = VK_SAMPLE_COUNT_4_BIT}), target = make_image();
    VkSubpassDescription resolving = kDrawToFirst;
    resolving.pResolveAttachments = &kSecond;
    make_pass(
        {.images = {samples, target}, .subpasses = {resolving}, .first_samples = VK_SAMPLE_COUNT_4_BIT});
    const Bindings bindings = make_bindings({});
    draw({make_graphics({.vertex = "half_column.vert",
                         .layout = bindings.layout,
                         .pass = pass,
                         .samples = VK_SAMPLE_COUNT_4_BIT})},
         bindings, {0.8f, 0, 0, 0});
    const Words pixels = read_image(target);
    for (auto row = pixels.begin(); row != pixels.end(); row += kSize)
        EXPECT_EQ(Words(row, row + kSize), (Words{204, 204, 204, 204, 102, 0, 0, 0}));
}

TEST_F(Graphics, EachViewHasItsLayer) {
    const Image target = make_image({.layers = 3});
    const uint32_t views = 0b101;
    const VkRenderPassMultiviewCreateInfo multiview = {VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                                       nullptr, 1, &views};
    make_pass({.images = {target}, .next = &multiview});
    const Bindings bindings = make_bindings({});
    draw({make_graphics({.fragment = "view_index.frag", .layout = bindings.layout, .pass = pass})}, bindings);
    EXPECT_EQ(read_image(target, 0), filled(1));
    EXPECT_EQ(read_image(target, 2), filled(3));
}

TEST_F(Graphics, LibrariesLinkIntoAPipeline) {
    const Image target = make_image();
    make_pass({{target}});
    const Bindings bindings = make_bindings({});
    const auto library = [&](VkGraphicsPipelineLibraryFlagsEXT subsets, const char* vertex,
                             const char* fragment) {
        const VkGraphicsPipelineLibraryCreateInfoEXT info = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr, subsets};
        return make_graphics({vertex, fragment, bindings.layout, pass, 0, VK_SAMPLE_COUNT_1_BIT, &info,
                              VK_PIPELINE_CREATE_LIBRARY_BIT_KHR});
    };
    const VkPipeline parts[] = {
        library(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT, nullptr, nullptr),
        library(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT, "cover.vert", nullptr),
        library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT, nullptr, "constant.frag"),
        library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT, nullptr, nullptr)};
    const VkPipelineLibraryCreateInfoKHR all = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr,
                                                std::size(parts), parts};
    draw({make_pipeline({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                         .pNext = &all,
                         .layout = bindings.layout,
                         .renderPass = pass})},
         bindings, {0, 0, 1, 1});
    EXPECT_EQ(read_image(target), filled(0xffff0000));
}

} // namespace
} // namespace tepui::test
