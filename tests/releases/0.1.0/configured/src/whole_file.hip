// hiplint: file-ignore[untranslated-error-symbol]
int code() { return cudaErrorNotReady; }
