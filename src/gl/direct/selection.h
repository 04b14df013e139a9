#pragma once

#include "gl/context/scoped.h"

// EXT_direct_state_access is the ordinary functions with another selection. Each of these checks its
// arguments, creates an object as binding would, and holds the selection while it lives.
namespace tepui::gl {

class UnitSelector {
public:
    UnitSelector(Context& context, GLenum unit);

private:
    ScopedValue<unsigned> unit_;
};

class ClientUnitSelector {
public:
    ClientUnitSelector(Context& context, GLenum unit);

private:
    ScopedValue<unsigned> unit_;
};

class MatrixSelector {
public:
    // The mode may also be a texture unit.
    MatrixSelector(Context& context, GLenum mode);

private:
    ScopedValue<unsigned> unit_;
    ScopedValue<GLenum> mode_;
};

// Of an object at a binding point. The members are out of line, as they need the object's type.
template <typename T>
class Selector {
public:
    ~Selector();

protected:
    Selector(Ref<T>& binding, T* object);

private:
    ScopedValue<Ref<T>> binding_;
};

struct TextureSelector : Selector<Texture> {
    TextureSelector(Context& context, GLuint name, GLenum target);
};

// At GL_ARRAY_BUFFER.
struct BufferSelector : Selector<Buffer> {
    BufferSelector(Context& context, GLuint name, bool allow_none = false);
};

struct RenderbufferSelector : Selector<Renderbuffer> {
    RenderbufferSelector(Context& context, GLuint name);
};

struct VertexArraySelector : Selector<VertexArray> {
    VertexArraySelector(Context& context, GLuint name);
};

struct AssemblyProgramSelector : Selector<Object> {
    AssemblyProgramSelector(Context& context, GLuint name, GLenum target);
};

// For both drawing and reading.
class FramebufferSelector {
public:
    FramebufferSelector(Context& context, GLuint name);
    ~FramebufferSelector();

private:
    ScopedValue<Ref<Framebuffer>> draw_;
    ScopedValue<Ref<Framebuffer>> read_;
};

class ArraySourceSelector {
public:
    ArraySourceSelector(Context& context, GLuint array, GLuint buffer)
        : array_(context, array), buffer_(context, buffer, true) {}

private:
    VertexArraySelector array_;
    BufferSelector buffer_;
};

} // namespace tepui::gl
