#include "drivers/freedreno/encoder.h"
#include "drivers/gpu_base/viewport.h"

#include <algorithm>

namespace tepui::freedreno {

using hal::LoadOp;

namespace {

// The blitter sees each sample as a column.
bool can_fill(const PassPlan& plan) {
    return (plan.area.x + plan.area.width) * plan.samples <= kBlitterColumns;
}

DepthType depth_type(const PassPlan& plan) {
    if (!plan.planes[kDepthPlane].exists())
        return plan.planes[kStencilPlane].exists() ? DepthType::Float : DepthType::None;
    const unsigned bits = describe(plan.planes[kDepthPlane].format).depth.bits;
    return bits == 16 ? DepthType::Unorm16 : bits == 24 ? DepthType::Unorm24 : DepthType::Float;
}

void set_window(Commands& commands, const Position& origin, const hal::Rect& window) {
    commands.set_corners(reg::kWindow, window.x, window.y, window.width, window.height);
    for (Register<Position> target :
         {reg::kTileOrigin, reg::kTransferOrigin, reg::kTextureOrigin, reg::kShaderOrigin})
        commands.set(target, origin);
}

} // namespace

void Encoder::begin_pass(const hal::PassDesc& desc) {
    plan_ = PassPlan(desc);
    // The clears that the plan cannot do are drawn.
    hal::PassDesc drawn = desc;
    hal::DepthStencilAttachment& tests = drawn.depth_stencil;
    for (AttachedPlane& plane : plan_.planes)
        plane.load = plane.load == LoadOp::Clear && !can_fill(plan_) ? LoadOp::DontCare : plane.load;
    for (hal::ColorAttachment& color : drawn.colors)
        color.load = can_fill(plan_) ? LoadOp::Load : color.load;
    if (can_fill(plan_) &&
        (plan_.planes[kDepthPlane].load == LoadOp::Clear || plan_.planes[kStencilPlane].exists()))
        tests.depth_load = tests.stencil_load = LoadOp::Load;

    is_in_pass_ = true;
    pipeline_ = {};
    assembly_.reset();
    dirty = Flags<vulkan_tier::Dirty>::all();
    vulkan_tier::Encoder::begin_pass(drawn);
}

bool Encoder::take_as_load(const hal::Clear& clear) {
    const hal::AttachmentMask& mask = clear.attachments;
    AttachedPlane& depth = plan_.planes[kDepthPlane];
    const bool is_whole = clear.rect == pass.area && clear.layer_count == pass.layers &&
                          (!mask.colors || clear.color_write_mask == 0xf) &&
                          (!mask.stencil || clear.stencil_write_mask == 0xff);
    const bool is_packed = depth.format == Format::D24_UNORM_S8_UINT;
    if (plan_.has_draws || !draws_.commands.empty() || !is_whole || !can_fill(plan_) ||
        (is_packed && mask.depth != mask.stencil && depth.load == LoadOp::Load))
        return false;
    for (unsigned index = 0; index < kPlanes; ++index) {
        AttachedPlane& plane = plan_.planes[index];
        const bool takes_depth = mask.depth && index == kDepthPlane;
        const bool takes_stencil = mask.stencil && index == (is_packed ? kDepthPlane : kStencilPlane);
        if (!takes_depth && !takes_stencil && !(mask.colors >> index & 1))
            continue;
        plane.load = LoadOp::Clear;
        plane.clear = {clear.value.color, takes_depth ? clear.value.depth : plane.clear.depth,
                       takes_stencil ? clear.value.stencil : plane.clear.stencil};
    }
    return true;
}

void Encoder::clear(const hal::Clear& clear) {
    if (!take_as_load(clear))
        vulkan_tier::Encoder::clear(clear);
}

void Encoder::set_up_attachments(const TileLayout* tiles) {
    Commands& commands = main();
    const auto place = [&](unsigned index, Register<Pitch> pitch, Register<Pitch> layer_pitch,
                           Register<Address> address, Register<Word> in_gmem) {
        const Surface& surface = plan_.planes[index].surface;
        commands.set(pitch, {surface.pitch});
        commands.set(layer_pitch, {surface.layer_pitch});
        commands.set(address, {surface.address});
        commands.set(in_gmem, {tiles ? tiles->offsets[index] : 0});
    };
    uint32_t srgb = 0;
    for (unsigned index = 0; index < kDepthPlane; ++index) {
        const AttachedPlane& plane = plan_.planes[index];
        if (!plane.exists())
            continue;
        const FormatInfo& info = describe(plane.format);
        commands.set(reg::kColorFormat[index], {plane.code, plane.surface.tiling, plane.order});
        place(index, reg::kColorPitch[index], reg::kColorLayerPitch[index], reg::kColorAddress[index],
              reg::kColorInGmem[index]);
        commands.set(reg::kOutputFormat[index], {plane.code, info.color[0].type == ChannelType::Sint,
                                                 info.color[0].type == ChannelType::Uint});
        srgb |= info.srgb << index;
    }
    commands.set(reg::kCoarseDepthColorFormat, {plan_.planes[0].code});
    commands.set(reg::kSrgbTargets, {srgb});
    commands.set(reg::kShaderSrgbTargets, {srgb});
    commands.set(reg::kRasterDepthFormat, {depth_type(plan_)});
    commands.set(reg::kDepthFormat, {depth_type(plan_)});
    place(kDepthPlane, reg::kDepthPitch, reg::kDepthLayerPitch, reg::kDepthAddress, reg::kDepthInGmem);
    commands.set(reg::kStencilIsSeparate, {plan_.planes[kStencilPlane].exists()});
    place(kStencilPlane, reg::kStencilPitch, reg::kStencilLayerPitch, reg::kStencilAddress,
          reg::kStencilInGmem);
    commands.set(reg::kLastLayer, {pass.layers - 1});

    const auto samples = static_cast<SampleCount>(std::countr_zero(pass.samples));
    for (Register<Samples> target : {reg::kRasterSamples, reg::kSamples, reg::kTextureSamples})
        commands.set(target, {samples});
    commands.set(reg::kTransferSamples, {samples});
    const TileControl control =
        tiles ? TileControl{tiles->width, tiles->height} : TileControl{.is_direct = kDirectRendering};
    commands.set(reg::kRasterTile, control);
    commands.set(reg::kTile, control);
    commands.set(reg::kTransferTile, {control.width, control.height});
}

void Encoder::call_draws() {
    for (const CallCommand& buffer : draws_.sealed)
        main().run(Opcode::Call, buffer);
    main().run(Opcode::SetDrawState, StateGroup{.disable_all = true});
}

void Encoder::render_directly() {
    place_caches(false);
    const hal::Rect& area = plan_.area;
    bool has_cleared = false;
    for (const AttachedPlane& plane : plan_.planes) {
        if (!plane.exists() || plane.load != LoadOp::Clear || !area.width || !area.height)
            continue;
        // The blitter writes depth through the cache of colours.
        if (!std::exchange(has_cleared, true))
            flush_attachment_caches(main());
        BlitPlace corner = {plane.surface, static_cast<uint32_t>(area.x), static_cast<uint32_t>(area.y)};
        for (uint32_t layer = 0; layer < pass.layers;
             ++layer, corner.surface.address += plane.surface.layer_pitch)
            fill(main(), corner, area.width, area.height, plane.clear_bytes(false));
    }
    if (has_cleared)
        flush_attachment_caches(main());
    if (draws_.sealed.empty())
        return;
    set_up_attachments(nullptr);
    set_window(main(), {}, area);
    main().run(Opcode::SetMode, ModeCommand{Mode::Direct});
    call_draws();
}

void Encoder::render_in_tiles(const TileLayout& tiles) {
    place_caches(true);
    set_up_attachments(&tiles);
    const hal::Rect& area = plan_.area;
    Commands loads, stores;
    load_tile(loads, plan_, tiles);
    store_tile(stores, plan_, tiles);
    const CallCommand load = copy_out(loads), store = copy_out(stores);
    main().set_corners(reg::kTransferScissor, area.x, area.y, area.width, area.height);
    for (const Position& origin : tiles.origins) {
        main().run(Opcode::SetMode, ModeCommand{Mode::Gmem, true});
        const hal::Rect tile = {static_cast<int32_t>(origin.x), static_cast<int32_t>(origin.y), tiles.width,
                                tiles.height};
        set_window(main(), origin, gpu_base::intersect(area, tile));
        if (load.words)
            main().run(Opcode::Call, load);
        call_draws();
        main().run(Opcode::SetMode, ModeCommand{Mode::Resolve, true});
        if (store.words)
            main().run(Opcode::Call, store);
        main().run(Opcode::SetMode, ModeCommand{Mode::EndOfTile});
    }
    main().signal(EventKind::FlushResolves, scratch());
}

void Encoder::end_pass(hal::AttachmentMask discarded) {
    count(false);
    seal(draws_);
    is_in_pass_ = false;
    for (unsigned index = 0; index < kDepthPlane; ++index) {
        AttachedPlane& plane = plan_.planes[index];
        plane.is_stored = !(discarded.colors >> index & 1) || (pass.colors[index].resolve && !plane.resolve);
    }
    const bool is_packed = plan_.planes[kDepthPlane].format == Format::D24_UNORM_S8_UINT;
    plan_.planes[kDepthPlane].is_stored = !discarded.depth || (is_packed && !discarded.stencil);
    plan_.planes[kStencilPlane].is_stored = !discarded.stencil;

    if (const std::optional<TileLayout> tiles = choose_tiles(plan_, device_.gpu_node.gmem_bytes)) {
        render_in_tiles(*tiles);
        for (unsigned index = 0; index < kDepthPlane; ++index)
            pass.colors[index].resolve = plan_.planes[index].resolve ? nullptr : pass.colors[index].resolve;
    } else {
        render_directly();
    }
    draws_.sealed.clear();
    main().append(epilogue_);
    epilogue_.clear();
    vulkan_tier::Encoder::end_pass(discarded);
}

} // namespace tepui::freedreno
