// Trips the model's checks, by breaking one thing in jobs that it accepts.

#include "virtual_gpu/tripped_checks.h"
#include "virtual_gpu/v3d/scene.h"

namespace tepui::v3d::scene {
namespace {

struct Breach {
    const char* reason;
    void (*spoil)(Scene&);
};

constexpr size_t kBody = Scene::kBody, kComputeEnd = 7, kFirstColor = 5;
const Instruction kVarying = signal(Signal::Varying, {0}), kResult = signal(Signal::LookupResult, {1});
const Instruction kData = move(Special::Data), kLoad = move(Special::Address);

Instruction with(Instruction instruction, Signal added) {
    instruction.signals.set(added);
    return instruction;
}

Instruction if_a(Instruction instruction) {
    instruction.operations[Multiplier].flags.condition = Condition::IfA;
    return instruction;
}

// clang-format off
#define BREACH(reason, ...) {reason, [](Scene& s) { __VA_ARGS__; }}
#define EDIT(list, Packet, ...) s.list.change<Packet>([](Packet& p) { __VA_ARGS__; })

const Breach kBreaches[] = {
    // Submits and memory
    BREACH("unknown flags", s.lists.flags = 4),
    BREACH("unknown extension", s.lists.flags = kernel::kHasExtensions; s.lists.extensions = reinterpret_cast<uintptr_t>(&s.buffer->bytes[Copy])),
    BREACH("does not clean the caches", s.shaders[Fragment] = s.shaders[Compute]),
    BREACH("outside the job's buffers", s.uniforms[0] = s.base + End),
    BREACH("too small, or misaligned", s.lists.tile_lists_size = 0x1000),
    BREACH("batches are not those", s.dispatch.batches = 2),
    BREACH("does not take", s.formatting.type = TexelType::R32Uint),

    // The binning list
    BREACH("without an EndBinning", s.binning.drop<EndBinning>()),
    BREACH("out of order in the binning list", s.binning.drop<StartBinning>()),
    BREACH("does not belong in a binning list", s.binning.before<EndBinning>(EndTile{})),
    BREACH("5 render targets", EDIT(binning, BinningMode, p.targets = 5)),
    BREACH("control list does not end", s.binning.before<BinningMode>(Jump{s.base})),
    BREACH("that it has not had", s.binning.drop<ClipWindow>()),
    BREACH("ends with capture enabled", s.binning.before<EndBinning>(CaptureMode{1, true}, CaptureRun{0, 1})),
    BREACH("second sector", s.binning.before<EndBinning>(CaptureMode{1, true}, CaptureRun{8, 1})),
    BREACH("outside the coordinate shader's rows", s.binning.before<DrawArrays>(CaptureMode{1, true}, CaptureRun{7, 2}, CaptureBuffer{0, 64, s.base + Copy})),
    BREACH("without a CountCaptured", s.binning.before<DrawArrays>(CaptureMode{1, true}, CaptureRun{0, 1}, CaptureBuffer{0, 64, s.base + Copy});
           s.binning.before<EndBinning>(CaptureMode{})),
    BREACH("too many attributes", s.record.varyings = 65),
    BREACH("reads no attribute", s.attributes[0].coordinate_rows = s.attributes[1].coordinate_rows = 0),
    BREACH("2 to 4 batches", s.binning.replace(VertexCacheSize{1, 2})),
    BREACH("too small for its outputs", s.record.varyings = 5),

    // The rendering list
    BREACH("without an EndRendering", s.rendering.drop<EndRendering>()),
    BREACH("out of order in the rendering list", s.each_tile.drop<EndLoads>()),
    BREACH("does not belong in a rendering list", s.rendering.before<EndRendering>(StartBinning{})),
    BREACH("a clear colour is for", s.rendering.replace(ClearColorStart{4})),
    BREACH("renders a supertile", s.each_tile.before<BeginCurrentTile>(RenderSupertile{})),
    BREACH("supertiles do not fit", EDIT(rendering, SupertileMode, p.tile_rows = 2)),
    BREACH("the supertile (1, 0) is outside", s.rendering.replace(RenderSupertile{1, 0})),
    BREACH("the tile (1, 0) is outside", s.rendering.replace(BeginTile{1, 0})),
    BREACH("not those that the binner wrote", s.rendering.replace(TileListBase{s.base + TileStates})),
    BREACH("not the binner's", EDIT(rendering, RenderingMode, p.width = 2)),
    BREACH("before two stores", s.rendering.drop<StoreTile>()),
    BREACH("only the store of a colour", EDIT(rendering, StoreTile, p.then_clears = true)),
    BREACH("clears its depth early", EDIT(rendering, RenderingMode, p.clears_depth_early = true); EDIT(each_tile, StoreTile, p.buffer = TileBuffer::Depth)),
    BREACH("against the direction", EDIT(binning, RasterMode, p.tests_early_depth = true)),
    BREACH("larger than the frame's largest", EDIT(rendering, TargetModes, p.modes = to_word(TargetMode{TargetSize::Bits64, TargetType::Float16}))),
    BREACH("as if it had four", EDIT(each_tile, StoreTile, p.samples = SampleChoice::All)),
    BREACH("is misaligned", EDIT(each_tile, StoreTile, p.tiling = Tiling::MicrotileLine; p.address += 4)),
    BREACH("render target 0 does not hold", EDIT(each_tile, StoreTile, p.format = ImageFormat::R32Uint)),
    BREACH("stencil buffer does not hold", EDIT(each_tile, StoreTile, p.buffer = TileBuffer::Depth)),

    // Where instructions may stand
    BREACH("branches out of its shader", s.compute({branch(100), kNop, kNop, kNop})),
    BREACH("switches threads in a branch's", s.insert(Compute, 0, {branch(), kSwitch, kNop, kNop})),
    BREACH("delay slots of a switch", s.insert(Compute, 0, {kSwitch, kNop})),
    BREACH("branches in delay slots", s.compute({branch(), branch()})),
    BREACH("reads a uniform in a branch's", s.insert(Compute, kBody, {branch()})),
    BREACH("only just been set", s.insert(Fragment, kFirstColor, {operation(Opcode::SetCoverage), branch(0, IgnoredLanes::Pixels)})),
    BREACH("two peripherals", s.compute({with(operation(Opcode::Reciprocal, in_file(3)), Signal::Tile)})),
    BREACH("result in an accumulator", s.compute({operation(Opcode::Reciprocal, {1})})),
    BREACH("two uniforms", s.compute({with(move(Special::AddressWithAccess), Signal::UniformToR5)})),
    BREACH("four threads lacks", s.compute({operation(Opcode::Move, in_file(32))})),
    BREACH("varying in the delay slots", s.shaders[Fragment][2] = kVarying),
    BREACH("just as a varying does", s.insert(Fragment, kBody, {kVarying, signal(Signal::UniformToR5)})),
    BREACH("reads a uniform too soon", s.compute({move(Special::UniformAddress), signal(Signal::AddressedToR5)})),
    BREACH("switches threads too soon", s.insert(Compute, 0, {with(move(Special::UniformAddress), Signal::Switch), kNop, kNop})),
    BREACH("register file as its thread ends", s.shaders[Compute].back() = operation(Opcode::Move, in_file(3))),
    BREACH("next thread's payload", s.shaders[Compute].back() = move(Special::Nothing, Mux::PortA)),
    BREACH("after its thread's end", s.shaders[Compute].back() = signal(Signal::UniformToR5)),
    BREACH("waits too near", s.shaders[Compute].back() = operation(Opcode::WaitForStores)),

    // Threads
    BREACH("flags that it has not set", s.compute({if_a(operation(Opcode::Move, {1}))})),
    BREACH("this stage has no", s.compute({operation(Opcode::FloatX, {1})})),
    BREACH("only a fragment shader has varyings", s.compute({kVarying})),
    BREACH("only a fragment shader reads", s.compute({signal(Signal::Tile, {1})})),
    BREACH("only a fragment shader writes", s.compute({move(Special::Tile)})),
    BREACH("only a compute shader", s.insert(Fragment, kBody, {move(Special::Barrier)})),
    BREACH("without having passed", s.uniforms = {0, s.base + Word}; s.insert(Compute, 0, {branch(kBody), kNop, kNop, kNop})),
    BREACH("last switch twice", s.uniforms[0] = 0; s.insert(Compute, kBody, {branch(-7), kNop, kNop, kNop})),
    BREACH("middle of a multiplication", s.insert(Compute, 0, {operation(Opcode::MultiplyTop)})),
    BREACH("outside a shader's 8 rows", s.insert(Vertex, 0, {operation(Opcode::LoadRow, in_file(3), Mux::PortB, {}, 0, 9)})),
    BREACH("without waiting for its rows", s.erase(Vertex, 8)),

    // The texture unit
    BREACH("data of the wrong size", s.compute({kData})),
    BREACH("bytes at 0x", s.uniforms[0] += 2),
    BREACH("same input too often", s.compute({move(Special::Lod), move(Special::Lod)})),
    BREACH("more than three parameters", const Instruction each = signal(Signal::LookupParameter); s.compute({each, each, each, each})),
    BREACH("more inputs than", s.compute({kData, kData, kData, move(Special::Lod)})),
    BREACH("more results than", s.compute({kLoad, kLoad, kLoad, kLoad, kLoad})),
    BREACH("has not started", s.compute({kResult})),
    BREACH("middle of a lookup's inputs", s.insert(Compute, 0, {kData})),
    BREACH("ends with lookups or stores", s.erase(Compute, kComputeEnd - 1)),
    BREACH("names no texture", s.compute({move(Special::FetchS)})),
    BREACH("has no sampler", s.look_up(Special::SampleS)),
    BREACH("only an extended one", s.look_up(Special::FetchS); s.texture.top_is_uif = true),
    BREACH("16 levels", s.look_up(Special::FetchS); s.texture.last_level = 15),
    BREACH("more than two words", s.look_up(Special::FetchS, 0xf)),

    // Fragment shaders
    BREACH("more than its 0 varyings", s.insert(Fragment, kBody, {kVarying})),
    BREACH("only 0 of its 1 varyings", s.record.varyings = 1),
    BREACH("before the switch that locks it", s.insert(Fragment, 0, {s.half_green})),
    BREACH("middle of another", s.insert(Fragment, kFirstColor + 1, {move(Special::TileWithAccess)})),
    BREACH("which its frame lacks", s.uniforms[0] = to_word(HalfColorAccess{2, true, 6}); s.insert(Fragment, kFirstColor, {move(Special::TileWithAccess)})),
    BREACH("each sample of a frame", s.uniforms[0] = to_word(HalfColorAccess{2, false, 7}); s.insert(Fragment, kFirstColor, {move(Special::TileWithAccess)})),
    BREACH("does not announce", s.uniforms[0] = to_word(DepthAccess{}); s.insert(Fragment, kFirstColor, {move(Special::TileWithAccess)})),
    BREACH("reads the depth buffer", s.uniforms[0] = to_word(DepthAccess{}); s.insert(Fragment, kFirstColor, {signal(Signal::TileWithAccess, {2})})),
    BREACH("colour before its depth", s.record.fragment_writes_depth = true),
    BREACH("without finishing its writes", s.erase(Fragment, kFirstColor)),
};
// clang-format on

TEST(V3dModel, RunsTheUnbrokenJobs) {
    constexpr uint32_t kGreen = 0xff00ff00;
    Scene scene;
    scene.run();
    EXPECT_EQ(scene.word_at(Pixels), kGreen);
    EXPECT_EQ(scene.word_at(Copy), kGreen);
    EXPECT_EQ(scene.word_at(Word), scene.base + Word);
}

TEST(V3dModel, EachCheckTrips) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kBreaches);
}

} // namespace
} // namespace tepui::v3d::scene
