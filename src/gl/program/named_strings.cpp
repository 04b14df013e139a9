// The strings that #include reads.

#include "compiler/glsl/include_path.h"
#include "gl/context/context.h"
#include "gl/program/objects.h"
#include "gl/state/value.h"

namespace tepui::gl {

namespace {

std::string_view text_of(GLint length, const GLchar* text) {
    return !text ? std::string_view() : length < 0 ? std::string_view(text) : std::string_view(text, length);
}

// Nothing if it is not the name of a string, which is a path that does not end in '/'.
std::optional<std::string> resolve_name(GLint length, const GLchar* name) {
    const std::string_view text = text_of(length, name);
    return text.ends_with('/') ? std::nullopt : glsl::resolve_include_path(text);
}

std::string check_name(GLint length, const GLchar* name) {
    std::optional<std::string> path = resolve_name(length, name);
    if (!path)
        invalid_value("the name is not a valid path that starts with '/'");
    return std::move(*path);
}

auto find_string(Context& context, GLint length, const GLchar* name) {
    const std::string path = check_name(length, name);
    const auto found = context.shared->named_strings.find(path);
    if (found == context.shared->named_strings.end())
        invalid_operation("there is no string named '%.200s'", path.c_str());
    return found;
}

} // namespace

void api::NamedStringARB(Context& context, GLenum type, GLint name_length, const GLchar* name, GLint length,
                         const GLchar* string) {
    if (type != GL_SHADER_INCLUDE_ARB)
        invalid_value("the type must be GL_SHADER_INCLUDE_ARB");
    if (!string)
        invalid_value("string is null");
    context.shared->named_strings[check_name(name_length, name)] = text_of(length, string);
}

void api::DeleteNamedStringARB(Context& context, GLint length, const GLchar* name) {
    context.shared->named_strings.erase(find_string(context, length, name));
}

GLboolean api::IsNamedStringARB(Context& context, GLint length, const GLchar* name) {
    const std::optional<std::string> path = resolve_name(length, name);
    return path && context.shared->named_strings.contains(*path);
}

void api::GetNamedStringARB(Context& context, GLint name_length, const GLchar* name, GLsizei capacity,
                            GLint* length, GLchar* string) {
    return_string(find_string(context, name_length, name)->second, capacity, length, string);
}

void api::GetNamedStringivARB(Context& context, GLint length, const GLchar* name, GLenum pname,
                              GLint* value) {
    const std::string& string = find_string(context, length, name)->second;
    one_of("pname", pname, {GL_NAMED_STRING_LENGTH_ARB, GL_NAMED_STRING_TYPE_ARB});
    store_result<GLint>(value, pname == GL_NAMED_STRING_TYPE_ARB ? GL_SHADER_INCLUDE_ARB : string.size() + 1);
}

void api::CompileShaderIncludeARB(Context& context, GLuint name, GLsizei count, const GLchar* const* paths,
                                  const GLint* lengths) {
    const std::vector<std::string> folders = copy_strings(count, paths, lengths);
    for (const std::string& folder : folders) {
        if (folder != "/")
            check_name(folder.size(), folder.data());
    }
    if (!IsShader(context, name))
        invalid_operation("%u is not the name of a shader", name);
    compile(context, get_shader(context, name), folders);
}

} // namespace tepui::gl
