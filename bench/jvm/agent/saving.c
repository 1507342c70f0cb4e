#include "jvm/agent/saving.h"

#include "import/stopped_heap.h"
#include "jvm/agent/protocol.h"
#include "jvm/agent/suspension.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GARBAGE_BYTES = 4096, DUMP_ATTEMPTS = 3 };

/* The strings are made first, since the heap must not change between the dump and the table. */
struct saver {
    struct jni *jni;
    int folder;
    jobject table_command;
    jobject dump_path;
    uint64_t young_pauses; /* before the one that is wanted */
    struct evac_error *error;
};

static FILE *open_in_folder(const struct saver *saver, const char *name, const char *mode)
{
    char path[64];
    snprintf(path, sizeof path, PATH_IN_FOLDER "%s", saver->folder, name);
    return fopen(path, mode);
}

static bool finish_file(const struct saver *saver, FILE *file)
{
    bool is_written = file && !ferror(file);
    return (file && fclose(file) == 0 && is_written) ||
           FAIL(saver->error, "cannot write to the scratch folder: %s", strerror(errno));
}

/* From lines such as "|  61|0xBOTTOM, 0xTOP, 0xEND|100%| S|CS|...". */
static void write_survivor_regions(const char *table, FILE *file)
{
    for (const char *line = table; (line = strstr(line, "\n|")); line++) {
        char text[128], kind[3];
        void *bottom, *top;
        snprintf(text, sizeof text, "%.*s", (int)strcspn(line + 1, "\n"), line + 1);
        if (sscanf(text, "|%*[^|]|%p, %p, %*[^|]|%*[^|]| %2[A-Z]", &bottom, &top, kind) == 3 &&
            same_text(kind, "S"))
            fwrite(bottom, 1, (size_t)((char *)top - (char *)bottom), file);
    }
}

static bool has_paused(const struct saver *saver)
{
    return young_pause_count(saver->jni) != saver->young_pauses;
}

/* Within a long step the answer holds, as the watchdog does not step in. */
static bool is_heap_unchanged(const struct saver *saver)
{
    return is_program_suspended() && !has_paused(saver);
}

static void write_survivors(const struct saver *saver, const char *table, FILE *file)
{
    /* Once the program runs again, the JVM may unmap the regions that the table names. */
    if (is_heap_unchanged(saver))
        write_survivor_regions(table, file);
}

static void write_table(const struct saver *saver, const char *table, FILE *file)
{
    (void)saver;
    fputs(table, file);
}

/* Asks the JVM for its table of regions, from which `write_file` makes the file `name`. */
static bool save_from_table(const struct saver *saver, const char *name,
                            void (*write_file)(const struct saver *, const char *table, FILE *))
{
    note_progress();
    char *table = run_diagnostic_command(saver->jni, saver->table_command, saver->error);
    if (!table)
        return false;
    begin_long_step();
    FILE *file = open_in_folder(saver, name, "we");
    if (file)
        write_file(saver, table, file);
    free(table);
    return finish_file(saver, file);
}

/* The kernel starts to write back a file this large by itself, and would do so during the pause. */
static void flush_large_dump(const struct saver *saver)
{
    enum { SHARE_OF_MEMORY = 20 };
    struct stat status;
    int dump = openat(saver->folder, SAVED_DUMP, O_RDONLY | O_CLOEXEC);
    if (dump < 0)
        return;
    if (fstat(dump, &status) == 0 &&
        status.st_size / sysconf(_SC_PAGESIZE) > sysconf(_SC_PHYS_PAGES) / SHARE_OF_MEMORY)
        fdatasync(dump);
    close(dump);
}

static enum saving spoilt(const struct saver *saver, const char *reason)
{
    error_format(saver->error, "%s", reason);
    return SAVING_SPOILT;
}

/* Remark and Cleanup free regions, but leave eden alone: after one, only the dump is repeated. */
static enum saving save_dump_and_regions(const struct saver *saver)
{
    for (int attempt = 0; attempt < DUMP_ATTEMPTS && is_heap_unchanged(saver); attempt++) {
        uint64_t collections = collection_count();
        begin_long_step();
        unlinkat(saver->folder, SAVED_DUMP, 0);
        if (!dump_heap(saver->jni, saver->dump_path, saver->error))
            return SAVING_FAILED;
        flush_large_dump(saver);
        if (has_paused(saver))
            break;
        if (!save_from_table(saver, SAVED_REGIONS, write_table))
            return SAVING_FAILED;
        /* The string that brings the table may itself have set off the pause. */
        if (collection_count() == collections + has_paused(saver))
            return SAVING_DONE;
    }
    return spoilt(saver, "a collection came before the heap was saved");
}

static bool allocate_until_pause(const struct saver *saver)
{
    while (!has_paused(saver) && is_program_suspended()) {
        note_progress();
        DeleteLocalRef(saver->jni, NewByteArray(saver->jni, GARBAGE_BYTES));
        if (!check_exception(saver->jni, "fill the rest of eden", saver->error))
            return false;
    }
    return true;
}

/* The JVM closes an output that selects nothing, and leaves all others as they are. */
static bool select_log(const struct saver *saver, const char *tags, struct evac_error *error)
{
    char command[256];
    snprintf(command, sizeof command,
             "VM.log output=\"file=" PATH_IN_FOLDER SAVED_LOG "\" what=\"%s\" %s", saver->folder,
             tags ? tags : "all=off",
             tags ? "output_options=\"filecount=0\" decorators=\"uptime,level,tags\"" : "");
    char *complaint = run_diagnostic_text(saver->jni, command, error);
    bool is_selected =
        complaint && (!*complaint || FAIL(error, "cannot set the JVM's log: %s", complaint));
    free(complaint);
    return is_selected;
}

/* A snapshot stands for one young-only pause that copied all that was live. */
static enum saving judge_log(const struct saver *saver)
{
    FILE *log = open_in_folder(saver, SAVED_LOG, "re");
    const char *fault = NULL;
    int young_lines = 0;
    for (char line[512]; log && fgets(line, sizeof line, log);) {
        young_lines += strstr(line, "Pause Young") != NULL;
        if (strstr(line, "Pause Young (Mixed)"))
            fault = "the pause was a mixed one";
        if (strstr(line, "Pause Full"))
            fault = "a full collection ran";
        if (strstr(line, "To-space exhausted") || strstr(line, "(Evacuation Failure"))
            fault = "the pause had an evacuation failure";
    }
    if (log)
        fclose(log);
    if (!fault && young_lines != 2) /* its start and its end */
        fault = "the log does not show exactly one young pause; is the disk full?";
    return fault ? spoilt(saver, fault) : SAVING_DONE;
}

static enum saving save_and_pause(struct saver *saver)
{
    char path[64];
    snprintf(path, sizeof path, PATH_IN_FOLDER SAVED_DUMP, saver->folder);
    saver->dump_path = NewStringUTF(saver->jni, path);
    saver->table_command = saver->dump_path ? NewStringUTF(saver->jni, "VM.info") : NULL;
    if (!check_exception(saver->jni, "allocate in the JVM", saver->error) ||
        !save_from_table(saver, SAVED_SURVIVORS, write_survivors))
        return SAVING_FAILED;
    enum saving saving = save_dump_and_regions(saver);
    if (saving == SAVING_DONE && !allocate_until_pause(saver))
        return SAVING_FAILED;
    if (saving != SAVING_FAILED && !is_program_suspended())
        return spoilt(saver,
                      "the JVM stalled, as it does while a thread is in a JNI critical region");
    return saving;
}

enum saving save_stopped_heap(struct jni *jni, int folder, struct evac_error *error)
{
    struct saver saver = {
        .jni = jni, .folder = folder, .young_pauses = young_pause_count(jni), .error = error};
    unlinkat(folder, SAVED_LOG, 0);
    note_progress();
    if (!select_log(&saver, STOPPED_HEAP_LOG_TAGS, error))
        return SAVING_FAILED;
    enum saving saving = save_and_pause(&saver);
    note_progress();
    select_log(&saver, NULL, &(struct evac_error){0});
    DeleteLocalRef(jni, saver.dump_path);
    DeleteLocalRef(jni, saver.table_command);
    if (saving == SAVING_DONE)
        saving = judge_log(&saver);
    if (saving != SAVING_DONE)
        unlinkat(folder, SAVED_DUMP, 0);
    return saving;
}
