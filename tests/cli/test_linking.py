"""The libraries that ghc-perf depends on are linked, where ldd and packagers see them."""
import re
import subprocess

import pytest

from support.tool import BINARY, BUILD, TESTS


@pytest.fixture(scope="module")
def linked():
    """The names of the libraries that the executable needs, without their versions."""
    listing = subprocess.run(["readelf", "--dynamic", BINARY], check=True, capture_output=True, text=True).stdout
    return re.findall(r"\(NEEDED\).*\[(.+?)\.so", listing)


@pytest.mark.parametrize("library", ["libdw", "libelf", "libpfm", "libjansson", "libutf8proc", "libz"])
def test_a_required_library_is_linked(library, linked):
    assert library in linked


def test_libunwind_is_linked(linked):
    assert {"libunwind-x86_64", "libunwind-aarch64"} & set(linked)


def test_libyaml_is_linked_exactly_where_it_was_found(linked):
    found = "#define HAVE_YAML 1" in (BUILD / "config.h").read_text()
    assert ("libyaml-0" in linked) == found


@pytest.mark.parametrize("library", ["libcurl", "libstdc++"])
def test_a_library_that_is_loaded_on_demand_is_not_linked(library, linked):
    assert not [name for name in linked if name.startswith(library)]


def test_the_debian_package_declares_each_library_that_is_loaded_on_demand():
    sources = "".join(path.read_text() for path in (TESTS.parent / "src").rglob("*.c"))
    loaded = set(re.findall(r'struct lazy_library \w+ =\s*\{"[^"]+",\s*\{"([^"]+)"', sources))
    declared = set(re.findall(r"-l:(\S+)", (TESTS.parent / "contrib/debian/rules").read_text()))
    assert "libcurl.so.4" in loaded
    assert declared == loaded
