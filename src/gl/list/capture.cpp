#include "gl/list/capture.h"

#include "gl/context/context.h"
#include "gl/fixed/evaluator.h"
#include "gl/list/display_list.h"
#include "gl/pixel/client_pixels.h"
#include "gl/texture/specification.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

// The starts of the names of the functions with no pointer and no result that run at once.
constexpr std::string_view kUnlisted[] = {
    "ArrayElement",
    "Attach",
    "BindBuffer",
    "BindFramebuffer",
    "BindRenderbuffer",
    "BindVertexArray",
    "Client",
    "Compile",
    "CopyBuffer",
    "Delete",
    "Detach",
    "DrawArrays",
    "DisableClientState",
    "DisableVertexAttribArray",
    "EnableClientState",
    "EnableVertexAttribArray",
    "EndList",
    "Finish",
    "Flush",
    "Framebuffer",
    "GenerateMipmap",
    "Link",
    "NewList",
    "PixelStore",
    "PopClient",
    "PushClient",
    "Renderbuffer",
    "Validate",
};

enum class Count : uint8_t {
    Fixed,      // `count` elements
    ByName,     // as many as the parameter named just before the pointer takes
    ByArgument, // argument number `count` says how many
    Uniform,    // the name says how many to a value, and argument 1 how many values
    ListNames,
    ControlPoints,
    Image, // the sizes start at argument number `count`; format and type come before the pointer
    Bitmap,
    Stipple,
};

struct Rule {
    std::string_view prefix;
    Count size;
    unsigned count = 0;
};

constexpr Rule kRules[] = {
    {"Bitmap", Count::Bitmap},
    {"CallLists", Count::ListNames},
    {"ClipPlane", Count::Fixed, 4},
    {"DrawBuffers", Count::ByArgument, 0},
    {"DrawPixels", Count::Image, 0},
    {"EdgeFlagv", Count::Fixed, 1},
    {"Fog", Count::ByName},
    {"Light", Count::ByName},
    {"LoadMatrix", Count::Fixed, 16},
    {"LoadTransposeMatrix", Count::Fixed, 16},
    {"Map1", Count::ControlPoints, 1},
    {"Map2", Count::ControlPoints, 2},
    {"Material", Count::ByName},
    {"MultMatrix", Count::Fixed, 16},
    {"MultTransposeMatrix", Count::Fixed, 16},
    {"PixelMap", Count::ByArgument, 1},
    {"PointParameter", Count::ByName},
    {"PolygonStipple", Count::Stipple},
    {"TexEnv", Count::ByName},
    {"TexGen", Count::ByName},
    {"TexImage", Count::Image, 3},
    {"TexParameter", Count::ByName},
    {"TexSubImage1D", Count::Image, 3},
    {"TexSubImage2D", Count::Image, 4},
    {"TexSubImage3D", Count::Image, 5},
    {"Uniform", Count::Uniform},
};

const Rule* find_rule(std::string_view name) {
    const Rule* rule =
        std::ranges::find_if(kRules, [&](const Rule& each) { return name.starts_with(each.prefix); });
    return rule == std::end(kRules) || name.ends_with("Pointer") ? nullptr : rule;
}

unsigned values_of_parameter(int64_t name) {
    constexpr GLenum kFour[] = {GL_AMBIENT,
                                GL_DIFFUSE,
                                GL_SPECULAR,
                                GL_EMISSION,
                                GL_AMBIENT_AND_DIFFUSE,
                                GL_POSITION,
                                GL_LIGHT_MODEL_AMBIENT,
                                GL_FOG_COLOR,
                                GL_TEXTURE_ENV_COLOR,
                                GL_OBJECT_PLANE,
                                GL_EYE_PLANE,
                                GL_TEXTURE_BORDER_COLOR,
                                GL_TEXTURE_SWIZZLE_RGBA};
    constexpr GLenum kThree[] = {GL_SPOT_DIRECTION, GL_COLOR_INDEXES, GL_POINT_DISTANCE_ATTENUATION};
    return std::ranges::count(kFour, name) ? 4 : std::ranges::count(kThree, name) ? 3 : 1;
}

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

int64_t element_count(const Rule& rule, std::string_view name, CallArguments arguments) {
    const auto [columns, rows] = digits_of(name, 1);
    switch (rule.size) {
    case Count::ByName: return values_of_parameter(arguments[arguments.size() - 2]);
    case Count::ByArgument: return arguments[rule.count] <= kMaxPixelMapSize ? arguments[rule.count] : 0;
    case Count::Uniform: return arguments[1] * columns * (name.starts_with("UniformMatrix") ? rows : 1);
    case Count::ControlPoints: return control_point_extent(arguments, rule.count);
    case Count::ListNames: return arguments[0] * list_name_size(arguments[1]);
    default: return rule.count;
    }
}

} // namespace

bool is_listed(std::string_view name, bool has_pointer) {
    if (has_pointer)
        return find_rule(name);
    return std::ranges::none_of(kUnlisted, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool bypasses_list(std::string_view name, CallArguments arguments) {
    if (!name.starts_with("TexImage"))
        return false;
    for (unsigned target = 0; target < kTextureTargetCount; ++target) {
        if (describe(static_cast<TextureTarget>(target)).proxy == arguments[0])
            return true;
    }
    return false;
}

Captured capture(Context& context, Arena& arena, std::string_view name, CallArguments arguments,
                 const void* data, size_t element_size) {
    constexpr int64_t kStippleSize[] = {32, 32};
    const Rule& rule = *find_rule(name);
    if (rule.size == Count::Image) {
        const CallArguments last = arguments.last(3);
        return capture_image(context, arena, arguments.subspan(rule.count, digits_of(name, 2).first), last[0],
                             last[1], data);
    }
    if (rule.size == Count::Bitmap || rule.size == Count::Stipple) {
        return capture_image(context, arena,
                             rule.size == Count::Bitmap ? arguments.first(2) : CallArguments(kStippleSize),
                             GL_COLOR_INDEX, GL_BITMAP, data);
    }
    const size_t size = std::max<int64_t>(element_count(rule, name, arguments), 0) * element_size;
    const bool is_pixels = name.starts_with("PixelMap");
    if (is_pixels)
        data = bytes_to_unpack(context, data, size);
    return {data ? std::memcpy(arena.allocate(size + 1), data, size) : nullptr, is_pixels};
}

} // namespace tepui::gl
