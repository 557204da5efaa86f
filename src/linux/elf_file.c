#include "ghc-perf/linux/elf_file.h"

#include <fcntl.h>

#include "ghc-perf/base/system/file.h"

bool elf_file_open(const char *path, struct elf_file *file)
{
    elf_version(EV_CURRENT);
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF) {
        elf_end(elf);
        return false;
    }
    *file = (struct elf_file){.fd = fd_take(&fd), .elf = elf};
    return true;
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    fd_close(&file->fd);
    file->elf = NULL;
}

static Elf_Data *find_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section;
         section = elf_nextscn(file->elf, section)) {
        if (!gelf_getshdr(section, header))
            continue;
        const char *found = elf_strptr(file->elf, names, header->sh_name);
        if (found && equal(found, name)) {
            Elf_Data *data = elf_getdata(section, NULL);
            return data && data->d_buf ? data : NULL;
        }
    }
    return NULL;
}

struct span elf_file_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Data *data = find_section(file, name, &header);
    return data ? (struct span){data->d_buf, data->d_size} : span_of("");
}

uint64_t elf_file_section_address(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    return find_section(file, name, &header) ? header.sh_addr : 0;
}

struct span elf_file_bytes(const struct elf_file *file)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes ? (struct span){bytes, size} : span_of("");
}

struct span elf_file_note(const struct elf_file *file, const char *section, const char *owner)
{
    GElf_Shdr header;
    Elf_Data *data = find_section(file, section, &header);
    if (!data)
        return span_of("");
    const char *bytes = data->d_buf;
    size_t next = 0;
    for (;;) {
        GElf_Nhdr note;
        size_t name_at;
        size_t contents_at;
        next = gelf_getnote(data, next, &note, &name_at, &contents_at);
        if (!next)
            return span_of("");
        if (span_starts((struct span){bytes + name_at, note.n_namesz}, owner))
            return (struct span){bytes + contents_at, note.n_descsz};
    }
}

void elf_file_needed(const struct elf_file *file, struct strvec *names)
{
    GElf_Shdr header;
    Elf_Data *data = find_section(file, ".dynamic", &header);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag != DT_NEEDED)
            continue;
        const char *name = elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
        if (name)
            strvec_add(names, name);
    }
}

char *elf_file_build_id(const struct elf_file *file)
{
    struct span id = elf_file_note(file, ".note.gnu.build-id", "GNU");
    struct strbuf text = {0};
    for (size_t i = 0; i < id.length; i++)
        strbuf_printf(&text, "%02x", (unsigned char)id.data[i]);
    return text.data;
}

struct span elf_file_bytes_at(const struct elf_file *file, uint64_t address)
{
    struct span whole = elf_file_bytes(file);
    GElf_Shdr header;
    for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section && gelf_getshdr(section, &header);
         section = elf_nextscn(file->elf, section)) {
        uint64_t into = address - header.sh_addr;
        bool is_loaded = header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_ALLOC);
        if (is_loaded && into < header.sh_size && header.sh_offset < whole.length &&
            into < whole.length - header.sh_offset)
            return span_head(span_skip(whole, header.sh_offset + into), header.sh_size - into);
    }
    return span_of("");
}

void elf_file_relocated_section(const struct elf_file *file, const char *name, struct strbuf *out)
{
    struct span bytes = elf_file_section(file, name);
    struct span relocations = elf_file_section(file, ".rela.dyn");
    uint64_t start = elf_file_section_address(file, name);
    size_t copy = out->length;
    strbuf_add(out, bytes);
    Elf64_Rela relocation;
    for (size_t at = 0; at + sizeof relocation <= relocations.length; at += sizeof relocation) {
        memcpy(&relocation, relocations.data + at, sizeof relocation);
        uint64_t into = relocation.r_offset - start;
        if (!ELF64_R_SYM(relocation.r_info) && into < bytes.length &&
            bytes.length - into >= sizeof relocation.r_addend)
            memcpy(out->data + copy + into, &relocation.r_addend, sizeof relocation.r_addend);
    }
}

bool elf_text_size(const char *path, uint64_t *size)
{
    AUTO(elf_file_close) struct elf_file file = {0};
    if (!elf_file_open(path, &file))
        return false;
    *size = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = elf_nextscn(file.elf, NULL); section && gelf_getshdr(section, &header);
         section = elf_nextscn(file.elf, section)) {
        bool is_data = (header.sh_flags & SHF_WRITE) && !(header.sh_flags & SHF_EXECINSTR);
        if ((header.sh_flags & SHF_ALLOC) && !is_data)
            *size += header.sh_size;
    }
    return true;
}
