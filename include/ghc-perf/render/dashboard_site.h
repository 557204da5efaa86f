/* A site is a folder with the dashboard's page, and a subfolder with the parts that it loads. */
#pragma once

#include "ghc-perf/render/dashboard.h"

/* Returns the path of the page in the folder SITE, for the caller to free. */
char *dashboard_site_page(const char *site);
/* Creates or updates the site. A visitor sees a whole one throughout, and other files stay. */
MUST_USE struct error *dashboard_site_write(const struct dashboard *dashboard, const char *site);
