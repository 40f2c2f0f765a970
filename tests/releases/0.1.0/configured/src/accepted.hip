int a() { return cudaErrorNotReady; }
int b() {
  return cudaErrorIllegalAddress;
}
int c() {
  return cudaErrorIllegalAddress;
}
