#include "vulkan/fixture.h"

#include <cmath>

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
    uint32_t layers = 1;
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
                             uint32_t(views.size()), views.data(), kSize, kSize, options.layers});
        attachment_count_ = views.size();
    }

    // Runs the pass, with one triangle from a pipeline in each subpass.
    void draw(const std::vector<VkPipeline>& pipelines, const Bindings& bindings,
              const Floats& constants = {}) {
        run([&](VkCommandBuffer commands) {
            begin_pass(commands);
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

    // Runs a pass of one subpass with a pipeline bound.
    void draw(VkPipeline pipeline, const std::function<void(VkCommandBuffer)>& record) {
        run([&](VkCommandBuffer commands) {
            begin_pass(commands);
            vkCmdBindPipeline(commands, kGraphics, pipeline);
            record(commands);
            vkCmdEndRenderPass(commands);
        });
    }

    VkQueryPool make_query(VkQueryType type, VkQueryPipelineStatisticFlags statistics = 0) {
        const VkQueryPool pool =
            make(vkCreateQueryPool, vkDestroyQueryPool,
                 {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, type, 1, statistics});
        vkResetQueryPool(device, pool, 0, 1);
        return pool;
    }

    Words read_query(VkQueryPool pool, size_t words) {
        Words result(words);
        CHECK(vkGetQueryPoolResults(device, pool, 0, 1, words * 4, result.data(), words * 4, 0));
        return result;
    }

    VkRenderPass pass{};

private:
    void begin_pass(VkCommandBuffer commands) {
        const std::vector<VkClearValue> zeros(attachment_count_);
        const VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                             nullptr,
                                             pass,
                                             framebuffer_,
                                             {{}, {kSize, kSize}},
                                             attachment_count_,
                                             zeros.data()};
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    }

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
    for (const auto& [scale, pixel] : {std::pair{1.0f, 0xff00u}, {4.0f, 0xffu}}) {
        draw({pipeline}, bindings, {scale, 1});
        EXPECT_EQ(read_image(target), filled(pixel)) << scale << ", from level 1";
    }
}

TEST_F(Graphics, ASubpassReadsTheOneBefore) {
    const Image between = make_image({.layers = 2}), target = make_image({.layers = 2});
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
    make_pass({{between, target}, {kDrawToFirst, second}, {in_order}, VK_SAMPLE_COUNT_1_BIT, nullptr, 2});
    const Bindings bindings = make_bindings({{.type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
                                              .image = {nullptr, between.view, VK_IMAGE_LAYOUT_GENERAL}}});
    draw({make_graphics({.vertex = "half_column.vert", .layout = bindings.layout, .pass = pass}),
          make_graphics(
              {.fragment = "swap_channels.frag", .layout = bindings.layout, .pass = pass, .subpass = 1})},
         bindings, {1, 0.2f, 0, 1});
    const Words pixels = read_image(target);
    EXPECT_EQ(pixels[3], 0xffff3300);
    EXPECT_EQ(pixels[5], 0u);

    const char* layered = "second_layer.vert";
    draw({make_graphics({layered, "constant.frag", bindings.layout, pass}),
          make_graphics({layered, "swap_channels.frag", bindings.layout, pass, 1})},
         bindings, {1, 0.2f, 0, 1});
    EXPECT_EQ(read_image(target, 1), filled(0xffff3300)) << "it did not read its own layer";
}

// Red shares its bytes with the depth, which as NaN it cannot be.
TEST_F(Graphics, AnAttachmentIsClearedToAnyBits) {
    const Image target = make_image();
    make_pass({.images = {target}});
    draw(make_graphics({.layout = make_bindings({}).layout, .pass = pass}), [](VkCommandBuffer commands) {
        const VkClearAttachment green = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = {{NAN, 1, 0, 1}}}};
        const VkClearRect whole = {{{}, {kSize, kSize}}, 0, 1};
        vkCmdClearAttachments(commands, 1, &green, 1, &whole);
    });
    EXPECT_EQ(read_image(target).back() >> 8, 0xff00ffu);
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

TEST_F(Graphics, ASingleSampledAttachmentIsLoadedAndDrawnWithFourSamples) {
    const Image target = make_image({.flags = VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT});
    const VkPipelineLayout layout = make_bindings({}).layout;
    const VkPipelineRenderingCreateInfo formats = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr,
                                                   0, 1, &kFormat};
    const VkPipeline pipeline = make_graphics(
        {.vertex = "half_column.vert", .layout = layout, .samples = VK_SAMPLE_COUNT_4_BIT, .next = &formats});
    run([&](VkCommandBuffer commands) {
        const VkClearColorValue before = {{0.4f, 0, 0, 0}};
        const VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        vkCmdClearColorImage(commands, target.handle, VK_IMAGE_LAYOUT_GENERAL, &before, 1, &all);
        barrier(commands);
        const VkMultisampledRenderToSingleSampledInfoEXT samples = {
            VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, true,
            VK_SAMPLE_COUNT_4_BIT};
        const VkRenderingAttachmentInfo color = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, nullptr,
                                                 target.view, VK_IMAGE_LAYOUT_GENERAL};
        const VkRenderingInfo rendering = {
            VK_STRUCTURE_TYPE_RENDERING_INFO, &samples, 0, {{}, {kSize, kSize}}, 1, 0, 1, &color};
        const Floats red = {0.8f, 0, 0, 0};
        vkCmdBeginRendering(commands, &rendering);
        vkCmdBindPipeline(commands, kGraphics, pipeline);
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof(red), &red);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
    });
    const Words pixels = read_image(target);
    EXPECT_EQ(Words(&pixels[3], &pixels[6]), (Words{204, 153, 102}));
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
    // The validation layer asks for it, though the libraries have it.
    const VkPipelineMultisampleStateCreateInfo unused = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    draw({make_pipeline({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                         .pNext = &all,
                         .pMultisampleState = &unused,
                         .layout = bindings.layout,
                         .renderPass = pass})},
         bindings, {0, 0, 1, 1});
    EXPECT_EQ(read_image(target), filled(0xffff0000));
}

TEST_F(Graphics, TessellatedPrimitivesAreCapturedAndCounted) {
    make_pass({{make_image()}});
    const VkPipeline pipeline = make_graphics({.fragment = nullptr,
                                               .layout = make_bindings({}).layout,
                                               .pass = pass,
                                               .control = "three_lines.tesc",
                                               .evaluation = "three_lines.tese",
                                               .geometry = "count.geom"});
    const Buffer captured = make_buffer({9, 9}), counter = make_buffer({0});
    const VkQueryPool stream = make_query(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT);
    const VkQueryPool statistics =
        make_query(VK_QUERY_TYPE_PIPELINE_STATISTICS,
                   VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_INVOCATIONS_BIT |
                       VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_CONTROL_SHADER_PATCHES_BIT);
    draw(pipeline, [&](VkCommandBuffer commands) {
        const VkDeviceSize start = 0;
        EXTENSION(vkCmdBindTransformFeedbackBuffersEXT)(commands, 0, 1, &captured.handle, &start, nullptr);
        vkCmdBeginQuery(commands, stream, 0, 0);
        vkCmdBeginQuery(commands, statistics, 0, 0);
        EXTENSION(vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, nullptr, nullptr);
        vkCmdDraw(commands, 3, 1, 0, 0);
        EXTENSION(vkCmdEndTransformFeedbackEXT)(commands, 0, 1, &counter.handle, &start);
        vkCmdEndQuery(commands, stream, 0);
        vkCmdEndQuery(commands, statistics, 0);
    });
    EXPECT_EQ(captured.read(), (Words{42, 42}));
    EXPECT_EQ(counter.words[0], 8u);
    EXPECT_EQ(read_query(stream, 2), (Words{2, 3}));
    EXPECT_EQ(read_query(statistics, 2), (Words{3, 1}));
}

TEST_F(Graphics, AdvancedBlendsAreSetDynamically) {
    const Image target = make_image();
    make_pass({{target}});
    const VkPipelineLayout layout = make_bindings({}).layout;
    const VkPipeline pipeline = make_graphics(
        {.layout = layout,
         .pass = pass,
         .dynamic = {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT}});
    const Floats colors[] = {{0.2f, 0.6f, 1, 1}, {0.4f, 0.4f, 0.4f, 1}};
    for (const auto& [op, pixel] : {std::pair{VK_BLEND_OP_DARKEN_EXT, 0xff666633u},
                                    {VK_BLEND_OP_DIFFERENCE_EXT, 0xff993333u},
                                    {VK_BLEND_OP_HSL_COLOR_EXT, 0xff868686u},
                                    {VK_BLEND_OP_XOR_EXT, 0u},
                                    {VK_BLEND_OP_GREEN_EXT, 0xffff6633u}}) {
        draw(pipeline, [&, op = op](VkCommandBuffer commands) {
            const VkColorBlendAdvancedEXT blend = {op, true, true, VK_BLEND_OVERLAP_UNCORRELATED_EXT};
            EXTENSION(vkCmdSetColorBlendAdvancedEXT)(commands, 0, 1, &blend);
            for (VkBool32 blends : {VK_FALSE, VK_TRUE}) {
                EXTENSION(vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &blends);
                vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof(Floats), &colors[blends]);
                vkCmdDraw(commands, 3, 1, 0, 0);
            }
        });
        EXPECT_EQ(read_image(target), filled(pixel)) << op;
    }
}

TEST_F(Graphics, AttributesPastTheirBufferAreZero) {
    make_pass({{make_image()}});
    const Buffer vertices = make_buffer({5, 6}), seen = make_buffer({9, 9, 9});
    const Bindings bindings =
        make_bindings({{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {seen.handle, 0, VK_WHOLE_SIZE}}});
    const VkPipeline pipeline = make_graphics({.vertex = "report.vert",
                                               .fragment = nullptr,
                                               .layout = bindings.layout,
                                               .pass = pass,
                                               .dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT}});
    draw(pipeline, [&](VkCommandBuffer commands) {
        const VkVertexInputBindingDescription2EXT binding = {
            VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
            nullptr,
            0,
            4,
            VK_VERTEX_INPUT_RATE_VERTEX,
            1};
        const VkVertexInputAttributeDescription2EXT attribute = {
            VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr, 0, 0, VK_FORMAT_R32_UINT};
        const VkDeviceSize start = 0;
        EXTENSION(vkCmdSetVertexInputEXT)(commands, 1, &binding, 1, &attribute);
        vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &start);
        vkCmdBindDescriptorSets(commands, kGraphics, bindings.layout, 0, 1, &bindings.set, 0, nullptr);
        vkCmdDraw(commands, 3, 1, 0, 0);
    });
    EXPECT_EQ(seen.read(), (Words{5, 6, 0}));
}

TEST_F(Graphics, AWordInMemoryCountsTheDraws) {
    make_pass({{make_image()}});
    const Buffer draws = make_buffer({2, 3, 1, 0, 0, 3, 1, 0, 0, 3, 1, 0, 0});
    const VkQueryPool samples = make_query(VK_QUERY_TYPE_OCCLUSION);
    draw(make_graphics({.fragment = nullptr, .layout = make_bindings({}).layout, .pass = pass}),
         [&](VkCommandBuffer commands) {
             vkCmdBeginQuery(commands, samples, 0, VK_QUERY_CONTROL_PRECISE_BIT);
             vkCmdDrawIndirectCount(commands, draws.handle, 4, draws.handle, 0, 3,
                                    sizeof(VkDrawIndirectCommand));
             vkCmdEndQuery(commands, samples, 0);
         });
    EXPECT_EQ(read_query(samples, 1), Words{2 * kSize * kSize});
}

} // namespace
} // namespace tepui::test
