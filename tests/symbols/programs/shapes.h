namespace shapes
{
__attribute__ ((always_inline)) inline int
scale (int value)
{
  volatile int factor = 3;

  return value * factor;
}

template <typename T> struct Box
{
  T width, height;

  __attribute__ ((always_inline)) int
  measure (int margin) const
  {
    volatile T area = width * height;

    return margin > 2 ? scale (area) : scale (margin) + area;
  }
};

int stack (int count);
}
