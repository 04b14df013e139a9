#include "gl/list/capture.h"

#include "gl/context/context.h"
#include "gl/dispatch/forwards.h"
#include "gl/fixed/evaluator.h"
#include "gl/list/display_list.h"
#include "gl/pixel/client_pixels.h"
#include "gl/state/value.h"
#include "gl/texture/specification.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {

struct CaptureRule {
    enum Count : uint8_t {
        Fixed,      // `each` elements
        ByName,     // as many as the parameter named just before the pointer takes
        ByArgument, // the argument before the pointer says how many times `each`
        Uniform,    // the name says how many to a value, and argument number `each` how many values
        ClearValue,
        ListNames,
        ControlPoints,
        Image,  // the sizes start at argument number `each`; format and type come before the pointer
        Blocks, // the argument before the pointer says how many elements, which may be in the pixel buffer
        Bitmap,
        Stipple,
    };

    std::string_view prefix;
    Count count;
    unsigned each = 1;
};

namespace {

using Count = CaptureRule::Count;

// GL 4.6, section 21.4.1: the starts of the names of the functions with no pointer and no result that run
// at once. A draw sends its vertices to the list.
constexpr std::string_view kUnlisted[] = {
    "ActiveShaderProgram",
    "Attach",
    "BeginFragmentShader",
    "BindBuffer",
    "BindFramebuffer",
    "BindImageTexture",
    "BindProgramPipeline",
    "BindRenderbuffer",
    "BindVertex",
    "Buffer",
    "Client",
    "Compile",
    "CopyBuffer",
    "CopyNamedBuffer",
    "Delete",
    "Detach",
    "DisableClientState",
    "DisableVertex",
    "DrawArrays",
    "EnableClientState",
    "EnableVertex",
    "EndFragmentShader",
    "EndList",
    "Finish",
    "Flush",
    "Framebuffer",
    "Generate",
    "Invalidate",
    "Link",
    "LockArrays",
    "MaxShaderCompilerThreads",
    "Named",
    "NewList",
    "PassTexCoord",
    "PixelStore",
    "PopClient",
    "PopDebug",
    "PrimitiveRestartIndex",
    "ProgramParameter",
    "PushClient",
    "Release",
    "Renderbuffer",
    "SampleMap",
    "AlphaFragmentOp",
    "ColorFragmentOp",
    "TexBuffer",
    "TexImage2DMultisample",
    "TexImage3DMultisample",
    "TexStorage",
    "TextureBuffer",
    "TextureStorage",
    "TextureView",
    "TransformFeedbackBuffer",
    "UnlockArrays",
    "Validate",
    "Vertex",
};

constexpr CaptureRule kRules[] = {
    {"Bitmap", Count::Bitmap},
    {"CallLists", Count::ListNames},
    {"ClearBufferfv", Count::ClearValue},
    {"ClearBufferiv", Count::ClearValue},
    {"ClearBufferuiv", Count::ClearValue},
    {"ClipPlane", Count::Fixed, 4},
    {"CompressedTex", Count::Blocks},
    {"DepthRangeArray", Count::ByArgument, 2},
    {"DrawBuffers", Count::ByArgument},
    {"DrawPixels", Count::Image, 0},
    {"Fog", Count::ByName},
    {"Light", Count::ByName},
    {"LoadMatrix", Count::Fixed, 16},
    {"LoadTransposeMatrix", Count::Fixed, 16},
    {"Map1", Count::ControlPoints, 1},
    {"Map2", Count::ControlPoints, 2},
    {"MultMatrix", Count::Fixed, 16},
    {"MultTransposeMatrix", Count::Fixed, 16},
    {"PatchParameter", Count::ByName},
    {"PixelMap", Count::Blocks},
    {"PointParameter", Count::ByName},
    {"PolygonStipple", Count::Stipple},
    {"ProgramEnvParameter4", Count::Fixed, 4},
    {"ProgramEnvParameters", Count::ByArgument, 4},
    {"ProgramLocalParameter4", Count::Fixed, 4},
    {"ProgramLocalParameters", Count::ByArgument, 4},
    {"ProgramString", Count::ByArgument},
    {"ProgramUniform", Count::Uniform, 2},
    {"SamplerParameter", Count::ByName},
    {"ScissorArray", Count::ByArgument, 4},
    {"ScissorIndexed", Count::Fixed, 4},
    {"SetFragmentShaderConstant", Count::Fixed, 4},
    {"TexEnv", Count::ByName},
    {"TexGen", Count::ByName},
    {"TexImage", Count::Image, 3},
    {"TexParameter", Count::ByName},
    {"TexSubImage1D", Count::Image, 3},
    {"TexSubImage2D", Count::Image, 4},
    {"TexSubImage3D", Count::Image, 5},
    {"TextureParameter", Count::ByName},
    {"TextureSubImage1D", Count::Image, 3},
    {"TextureSubImage2D", Count::Image, 4},
    {"TextureSubImage3D", Count::Image, 5},
    {"Uniform", Count::Uniform, 1},
    {"ViewportArray", Count::ByArgument, 4},
    {"ViewportIndexed", Count::Fixed, 4},
};

// The first digit in a name, and the last.
std::pair<unsigned, unsigned> digits_of(std::string_view name, unsigned otherwise) {
    const size_t first = name.find_first_of("1234");
    if (first == std::string_view::npos)
        return {otherwise, otherwise};
    return {name[first] - '0', name[name.find_last_of("1234")] - '0'};
}

// With no gaps, in the host's order of bytes, and a bitmap's rows starting at the high bit of a byte.
const void* copy_pixels(Arena& arena, const ClientPixels& from) {
    const auto [width, height, depth] = from.extent;
    const bool is_bitmap = from.format.type == GL_BITMAP;
    const size_t pitch = is_bitmap ? divide_up(width, 8) : size_t{width} * from.format.pixel_bytes;
    const std::span<uint8_t> bytes = arena.make_array<uint8_t>(pitch * height * depth);
    std::vector<uint32_t> bits(is_bitmap ? width : 0);
    for (size_t row = 0; row < size_t{height} * depth; ++row) {
        const uint8_t* source = from.row(row % height, row / height);
        if (is_bitmap) {
            from.read_indices(source, bits.data());
            ClientPixels{from.format, from.extent}.write_indices(&bytes[row * pitch], bits.data());
        } else {
            std::ranges::copy(from.host_row(source), &bytes[row * pitch]);
        }
    }
    return bytes.data();
}

Captured capture_image(Context& context, Arena& arena, CallArguments sizes, GLenum format, GLenum type,
                       const void* data) try {
    const auto size = [&](size_t axis) {
        return axis < sizes.size() ? static_cast<GLsizei>(sizes[axis]) : 1;
    };
    const hal::Extent3D extent = Size{size(0), size(1), size(2)}.checked();
    const ClientPixels pixels =
        pixels_to_unpack(context, client_format(format, type), extent, sizes.size(), data);
    const uint32_t limit = context.capabilities.max_image_size + 2;
    const bool usable = pixels.data && std::max({extent.width, extent.height, extent.depth}) <= limit;
    return {usable ? copy_pixels(arena, pixels) : nullptr, true};
} catch (const Error&) {
    return {nullptr, true};
}

// Each axis has four arguments: the ends of its domain, a stride and an order.
int64_t control_point_extent(CallArguments arguments, unsigned dimensions) {
    int64_t extent = map_components(arguments[0]);
    for (unsigned axis = 0; axis < dimensions; ++axis) {
        const int64_t stride = arguments[3 + 4 * axis];
        const int64_t order = arguments[4 + 4 * axis];
        if (extent == 0 || stride < 0 || order < 1 || order > kMaxEvaluatorOrder)
            return 0;
        extent += stride * (order - 1);
    }
    return extent;
}

int64_t element_count(const CaptureRule& rule, std::string_view name, CallArguments arguments) {
    const auto before_pointer = [&] { return arguments[arguments.size() - 2]; };
    const auto [columns, rows] = digits_of(name, 1);
    switch (rule.count) {
    case Count::ByName: return values_of_parameter(before_pointer());
    case Count::ByArgument:
    case Count::Blocks: return before_pointer() * rule.each;
    case Count::Uniform:
        return arguments[rule.each] * columns * (name.find("Matrix") == name.npos ? 1 : rows);
    case Count::ClearValue: return arguments[0] == GL_COLOR ? 4 : 1;
    case Count::ControlPoints: return control_point_extent(arguments, rule.each);
    case Count::ListNames: return arguments[0] * list_name_size(arguments[1]);
    default: return rule.each;
    }
}

} // namespace

std::optional<ListedFunction> find_listed_function(std::string_view function, bool has_pointer) {
    const PlainForm plain = plain_form(function);
    const auto starts_name = [&](std::string_view prefix) { return plain.name.starts_with(prefix); };
    const CaptureRule* rule = std::ranges::find_if(kRules, starts_name, &CaptureRule::prefix);
    if (has_pointer ? rule == std::end(kRules) || plain.name.ends_with("Pointer")
                    : std::ranges::any_of(kUnlisted, starts_name))
        return {};
    return ListedFunction{plain.name, plain.dropped, has_pointer ? rule : nullptr};
}

bool bypasses_list(const ListedFunction& function, CallArguments arguments) {
    if (!function.name.starts_with("TexImage") && !function.name.starts_with("CompressedTexImage"))
        return false;
    for (unsigned target = 0; target < kTextureTargetCount; ++target) {
        if (describe(static_cast<TextureTarget>(target)).proxy == arguments[function.dropped])
            return true;
    }
    return false;
}

Captured capture(Context& context, Arena& arena, const ListedFunction& function, CallArguments arguments,
                 const void* data, size_t element_size) {
    constexpr int64_t kStippleSize[] = {32, 32};
    const CaptureRule& rule = *function.rule;
    arguments = arguments.subspan(function.dropped);
    if (rule.count == Count::Image) {
        const CallArguments last = arguments.last(3);
        return capture_image(context, arena, arguments.subspan(rule.each, digits_of(function.name, 2).first),
                             last[0], last[1], data);
    }
    if (rule.count == Count::Bitmap || rule.count == Count::Stipple) {
        return capture_image(context, arena,
                             rule.count == Count::Bitmap ? arguments.first(2) : CallArguments(kStippleSize),
                             GL_COLOR_INDEX, GL_BITMAP, data);
    }
    const size_t size = std::max<int64_t>(element_count(rule, function.name, arguments), 0) * element_size;
    if (rule.count == Count::Blocks)
        data = bytes_to_unpack(context, data, size);
    return {data ? std::memcpy(arena.allocate(size + 1), data, size) : nullptr, rule.count == Count::Blocks};
}

} // namespace tepui::gl
