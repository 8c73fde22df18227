// What the compiler's repairs of nvcc's dialect refer to. Programs do not name any of it.
#pragma once

#pragma clang system_header

namespace __kermes {

// The text of an asm statement, with room for N characters.
template <int _Length>
struct AsmText {
  char characters[_Length];
  int length;

  constexpr const char* data() const { return characters; }
  constexpr int size() const { return length; }
  constexpr char operator[](int i) const { return i < length ? characters[i] : '\0'; }

#if __cplusplus >= 201402L
  // With `text` in the place of an operand. To outgrow the room is a compile-time error.
  constexpr AsmText<_Length + 1024> with(int operand, const char* text) const {
    AsmText<_Length + 1024> result{};
    for (int i = 0, end = 1; i < length; i = end++) {
      int number = -1;
      if (characters[i] == '%' && (*this)[end] == '%') {
        ++end;
      } else if (characters[i] == '%') {
        for (; (*this)[end] >= '0' && (*this)[end] <= '9'; ++end)
          number = (number < 0 ? 0 : 10 * number) + characters[end] - '0';
      }
      if (number != operand) {
        while (i < end) result.characters[result.length++] = characters[i++];
        continue;
      }
      for (const char* next = text; *next; ++next) {
        if (*next == '%') result.characters[result.length++] = '%';
        result.characters[result.length++] = *next;
      }
    }
    return result;
  }
#endif
};

// Whether text[i] is a percent sign that does not complete a pair.
constexpr bool opens_escape(const char* text, int i) {
  return i >= 0 && text[i] == '%' && !opens_escape(text, i - 1);
}

constexpr bool continues_escape(char next) {
  return (next >= '0' && next <= '9') || next == '%' || next == '[' || next == '=';
}

template <class, int... _Index>
struct AsmJoiner {
  template <class Left, class Right>
  static constexpr AsmText<sizeof...(_Index)> join(const Left& left, const Right& right) {
    return {{(_Index < left.length ? left[_Index] : right[_Index - left.length])...},
            left.length + right.length};
  }
};

// C++11 has no constexpr loops and limits recursion, so N characters are escaped by halves.
template <int _Length>
constexpr AsmText<2 * _Length> escaped_part(const char* text, int start) {
  return __make_integer_seq<AsmJoiner, int, 2 * _Length>::join(
      escaped_part<_Length / 2>(text, start),
      escaped_part<_Length - _Length / 2>(text, start + _Length / 2));
}

template <>
constexpr AsmText<2> escaped_part<1>(const char* text, int i) {
  return {{text[i], '%'},
          !text[i] ? 0 : 1 + (opens_escape(text, i) && !continues_escape(text[i + 1]))};
}

// The text with %% for each percent sign that starts a register's name.
template <int _Length>
constexpr AsmText<2 * _Length> escaped(const char (&text)[_Length]) {
  return escaped_part<_Length>(text, 0);
}

// Room for a T that is never constructed or destroyed.
template <class T>
union Unconstructed {
  T value;
  __host__ __device__ Unconstructed() {}
  __host__ __device__ ~Unconstructed() {}
};

// `x << Clamp() << n` is `x << n`, and shifts every bit out if n is the width or more.
struct Clamp {};

template <class T>
struct Clamped {
  T value;

  template <class _Count>
  static constexpr bool fits(_Count count) {
    return !__is_integral(T) || static_cast<unsigned long long>(count) < 8 * sizeof(T);
  }
  template <class _Count>
  constexpr T operator<<(_Count count) const {
    return fits(count) ? value << count : T();
  }
  template <class _Count>
  constexpr T operator>>(_Count count) const {
    return fits(count) ? value >> count : value >> (8 * sizeof(T) - 1) >> 1;
  }
};

template <class T>
constexpr auto operator<<(T value, Clamp) -> Clamped<decltype(value << 0)> {
  return {value};
}

template <class T>
constexpr auto operator>>(T value, Clamp) -> Clamped<decltype(value >> 0)> {
  return {value};
}

// An extended lambda. As under nvcc, its type is a wrapper, which the traits below recognise.
enum LambdaTrait { kDeviceLambda = 1, kHostDeviceLambda = 2, kPreservedReturnType = 4 };

template <int Traits, class Closure>
struct ExtendedLambda : Closure {
  constexpr explicit ExtendedLambda(Closure&& closure) : Closure(static_cast<Closure&&>(closure)) {}
};

template <int Traits, class Closure>
constexpr ExtendedLambda<Traits, Closure> extended(Closure&& closure) {
  return ExtendedLambda<Traits, Closure>(static_cast<Closure&&>(closure));
}

template <class T>
struct LambdaTraits {
  static constexpr int value = 0;
};

template <int Traits, class Closure>
struct LambdaTraits<ExtendedLambda<Traits, Closure>> {
  static constexpr int value = Traits;
};

// Lambdas are wrapped only in files that ask about them, where this error calls for the repair.
// libcu++ asks only to enforce a limit of nvcc's that clang does not have.
template <bool InLibcudacxx>
struct UnwrappedLambdaTrait;

template <>
struct UnwrappedLambdaTrait<true> {
  static constexpr bool value = false;
};

template <int _Length>
constexpr bool is_libcudacxx(const char (&path)[_Length]) {
  return _Length >= sizeof("cuda/std/__functional/invoke.h") &&
         !__builtin_strcmp(path + _Length - sizeof("cuda/std/__functional/invoke.h"),
                           "cuda/std/__functional/invoke.h");
}

}  // namespace __kermes

#define __KERMES_UNREPAIRED_TRAIT \
  (::__kermes::UnwrappedLambdaTrait<::__kermes::is_libcudacxx(__FILE__)>::value)
#define __nv_is_extended_device_lambda_closure_type(...) __KERMES_UNREPAIRED_TRAIT
#define __nv_is_extended_host_device_lambda_closure_type(...) __KERMES_UNREPAIRED_TRAIT
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) __KERMES_UNREPAIRED_TRAIT

#define __KERMES_LAMBDA_TRAIT(trait, ...) \
  ((::__kermes::LambdaTraits<__remove_cv(__VA_ARGS__)>::value & ::__kermes::trait) != 0)
#define __kermes_is_extended_device_lambda_closure_type(...) \
  __KERMES_LAMBDA_TRAIT(kDeviceLambda, __VA_ARGS__)
#define __kermes_is_extended_host_device_lambda_closure_type(...) \
  __KERMES_LAMBDA_TRAIT(kHostDeviceLambda, __VA_ARGS__)
#define __kermes_is_extended_device_lambda_with_preserved_return_type(...) \
  __KERMES_LAMBDA_TRAIT(kPreservedReturnType, __VA_ARGS__)

#ifdef __CUDA_ARCH__
typedef double __kermes_long_double;
#else
typedef long double __kermes_long_double;
#endif
