/*
 * Uses each library that ghc-perf loads on demand, so that dpkg-shlibdeps finds its package. This
 * is linked by the file "rules", and is neither run nor installed.
 */
void curl_easy_perform(void);
void __cxa_demangle(void);

void (*const on_demand[])(void) = {curl_easy_perform, __cxa_demangle};
