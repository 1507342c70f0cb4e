#include "jvm/agent/hotspot.h"

#include "jvm/agent/protocol.h"

#include <dlfcn.h>
#include <limits.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MANAGEMENT_NATIVE(name) "Java_com_sun_management_internal_" name

/* Eden's committed size includes room to grow while the GC locker delays a pause. */
enum { GC_LOCKER_EXPANSION_PERCENT = 5 };

struct java_vm *vm;
struct jvmti *jvmti;

static struct snapshot_jvm this_jvm;
static jobject (*execute_command)(struct jni *, jobject self, jobject command);
static void (*dump_heap_to)(struct jni *, jobject self, jobject path, uint8_t only_live);
static jobject young_collector, eden_pool, survivor_pool, old_pool;
static jmethod get_collection_count, get_usage, get_used, get_committed;

/* The agent links with none of the program's code, so FAIL() needs this here. */
void error_format(struct evac_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

struct jni *attach_thread(const char *kernel_name, const char *java_name)
{
    prctl(PR_SET_NAME, kernel_name);
    struct jni *jni;
    struct attach_arguments arguments = {JNI_VERSION, java_name, NULL};
    return AttachCurrentThreadAsDaemon(vm, &jni, &arguments) == 0 ? jni : NULL;
}

bool add_capability(enum jvmti_capability capability)
{
    uint32_t bits[4] = {0};
    bits[capability / 32] = 1U << capability % 32;
    return AddCapabilities(jvmti, bits) == 0;
}

bool set_callback(enum jvmti_event event, any_function callback)
{
    static any_function callbacks[LAST_EVENT - FIRST_EVENT + 1];
    if (callback)
        callbacks[event - FIRST_EVENT] = callback;
    return SetEventCallbacks(jvmti, callbacks, (int)sizeof callbacks) == 0 &&
           SetEventNotificationMode(jvmti, callback != NULL, event, NULL) == 0;
}

/* Takes over the reference, which may be NULL. Free the copy. */
static char *take_string(struct jni *jni, jobject string)
{
    const char *characters = string ? GetStringUTFChars(jni, string, NULL) : NULL;
    char *copy = characters ? strdup(characters) : NULL;
    if (characters)
        ReleaseStringUTFChars(jni, string, characters);
    DeleteLocalRef(jni, string);
    return copy;
}

static bool clear_exception(struct jni *jni)
{
    jobject exception = ExceptionOccurred(jni);
    if (exception) {
        ExceptionClear(jni);
        DeleteLocalRef(jni, exception);
    }
    return exception != NULL;
}

static jmethod method_of(struct jni *jni, jobject object, const char *name, const char *signature)
{
    jobject class = GetObjectClass(jni, object);
    jmethod method = GetMethodID(jni, class, name, signature);
    DeleteLocalRef(jni, class);
    clear_exception(jni);
    return method;
}

static char *call_text_method(struct jni *jni, jobject object, const char *name)
{
    jmethod method = method_of(jni, object, name, "()Ljava/lang/String;");
    jobject string = method ? CallObjectMethod(jni, object, method) : NULL;
    return clear_exception(jni) ? NULL : take_string(jni, string);
}

bool check_exception(struct jni *jni, const char *action, struct evac_error *error)
{
    jobject exception = ExceptionOccurred(jni);
    if (!exception)
        return true;
    ExceptionClear(jni);
    char *message = call_text_method(jni, exception, "getMessage");
    error_format(error, "cannot %s: %s", action, message ? message : "the JVM gave no reason");
    free(message);
    DeleteLocalRef(jni, exception);
    return false;
}

char *run_diagnostic_command(struct jni *jni, jobject command, struct evac_error *error)
{
    jobject output = execute_command(jni, NULL, command);
    if (!check_exception(jni, "run a diagnostic command", error))
        return NULL;
    char *text = take_string(jni, output);
    if (!text)
        error_format(error, "out of memory in the JVM's process");
    return text;
}

char *run_diagnostic_text(struct jni *jni, const char *command, struct evac_error *error)
{
    jobject string = NewStringUTF(jni, command);
    if (!check_exception(jni, "allocate in the JVM", error))
        return NULL;
    char *output = run_diagnostic_command(jni, string, error);
    DeleteLocalRef(jni, string);
    return output;
}

bool dump_heap(struct jni *jni, jobject path, struct evac_error *error)
{
    dump_heap_to(jni, NULL, path, false);
    return check_exception(jni, "write the heap dump", error);
}

static any_function find_function(void *library, const char *name)
{
    union {
        void *symbol;
        any_function function;
    } found = {dlsym(library, name)};
    return found.function;
}

/* Their beans would load some hundreds of classes into the heap that is to be captured. */
static bool find_management_natives(struct evac_error *error)
{
    char *home = NULL, path[PATH_MAX];
    GetSystemProperty(jvmti, "java.home", &home);
    snprintf(path, sizeof path, "%s/lib/libmanagement_ext.so", home ? home : "");
    Deallocate(jvmti, home);
    void *library = dlopen(path, RTLD_LAZY);
    if (!library)
        return FAIL(error, "this Java runtime lacks the module jdk.management: %s", dlerror());
    int (*on_load)(struct java_vm *, void *) =
        (__typeof__(on_load))find_function(library, "JNI_OnLoad");
    execute_command = (__typeof__(execute_command))find_function(
        library, MANAGEMENT_NATIVE("DiagnosticCommandImpl_executeDiagnosticCommand"));
    dump_heap_to = (__typeof__(dump_heap_to))find_function(
        library, MANAGEMENT_NATIVE("HotSpotDiagnostic_dumpHeap0"));
    return (on_load && execute_command && dump_heap_to && on_load(vm, NULL) > 0) ||
           FAIL(error, "this JVM is not HotSpot: it lacks the diagnostic commands");
}

/* From lines such as "bool UseG1GC = true {product}". A flag that this JVM lacks is `absent`. */
static uint64_t flag_value(const char *flags, const char *name, uint64_t absent)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    const char *line = strstr(flags, word), *value = line ? strstr(line, "= ") : NULL;
    if (!value)
        return absent;
    return starts_with(value, "= true") ? 1 : strtoull(value + 2, NULL, 10);
}

static bool check_collector(const char *flags, struct evac_error *error)
{
    static const char *const others[] = {"UseSerialGC", "UseParallelGC", "UseZGC",
                                         "UseShenandoahGC", "UseEpsilonGC"};
    const char *used = "another collector";
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (flag_value(flags, others[i], false))
            used = others[i];
    return flag_value(flags, "UseG1GC", false) ||
           FAIL(error, "the JVM runs with %s, and capture needs G1: start it with -XX:+UseG1GC",
                used);
}

static bool read_flags(const char *flags, struct snapshot_jvm *jvm, struct evac_error *error)
{
    if (!check_collector(flags, error))
        return false;
    bool is_narrow = flag_value(flags, "UseCompressedOops", false);
    bool is_compact = flag_value(flags, "UseCompactObjectHeaders", false);
    jvm->layout = is_compact ? LAYOUT_COMPACT : is_narrow ? LAYOUT_COMPRESSED : LAYOUT_WIDE;
    jvm->region_bytes = flag_value(flags, "G1HeapRegionSize", 0);
    const char *oddity = NULL;
    if (flag_value(flags, "ObjectAlignmentInBytes", 0) != WORD_BYTES)
        oddity = "an ObjectAlignmentInBytes other than 8";
    else if (!flag_value(flags, "UseCompressedClassPointers", true))
        oddity = "-XX:-UseCompressedClassPointers";
    else if (is_compact && !is_narrow)
        oddity = "compact headers and 8-byte references";
    return !oddity || FAIL(error, "the JVM runs with %s, a layout that no snapshot has", oddity);
}

/* A lasting reference to the bean of that name, among those that MemoryImpl's `getter` returns. */
static jobject find_bean(struct jni *jni, const char *getter, const char *signature,
                         const char *name)
{
    jobject memory = FindClass(jni, "sun/management/MemoryImpl"), found = NULL;
    jmethod method = memory ? GetStaticMethodID(jni, memory, getter, signature) : NULL;
    jobject beans = method ? CallStaticObjectMethod(jni, memory, method) : NULL;
    int count = clear_exception(jni) || !beans ? 0 : GetArrayLength(jni, beans);
    for (int i = 0; i < count && !found; i++) {
        jobject bean = GetObjectArrayElement(jni, beans, i);
        char *bean_name = call_text_method(jni, bean, "getName");
        if (same_text(bean_name, name))
            found = NewGlobalRef(jni, bean);
        free(bean_name);
        DeleteLocalRef(jni, bean);
    }
    DeleteLocalRef(jni, beans);
    DeleteLocalRef(jni, memory);
    return found;
}

static jobject find_pool(struct jni *jni, const char *name)
{
    return find_bean(jni, "getMemoryPools", "()[Ljava/lang/management/MemoryPoolMXBean;", name);
}

static bool find_beans(struct jni *jni, struct evac_error *error)
{
    FindClass(jni, "java/lang/management/ManagementFactory"); /* loads the beans' library */
    jobject usage =
        clear_exception(jni) ? NULL : FindClass(jni, "java/lang/management/MemoryUsage");
    if (clear_exception(jni) || !usage)
        return FAIL(error, "the JVM runs without the module java.management: start it with "
                           "--add-modules jdk.management");
    get_used = GetMethodID(jni, usage, "getUsed", "()J");
    get_committed = GetMethodID(jni, usage, "getCommitted", "()J");
    eden_pool = find_pool(jni, "G1 Eden Space");
    survivor_pool = find_pool(jni, "G1 Survivor Space");
    old_pool = find_pool(jni, "G1 Old Gen");
    young_collector =
        find_bean(jni, "getMemoryManagers", "()[Ljava/lang/management/MemoryManagerMXBean;",
                  "G1 Young Generation");
    if (eden_pool && survivor_pool && old_pool && young_collector) {
        get_usage = method_of(jni, eden_pool, "getUsage", "()Ljava/lang/management/MemoryUsage;");
        get_collection_count = method_of(jni, young_collector, "getCollectionCount", "()J");
    }
    return (get_usage && get_collection_count) ||
           FAIL(error, "the JVM does not have G1's usual memory pools");
}

bool open_hotspot(struct jni *jni, struct snapshot_jvm *jvm, struct evac_error *error)
{
    int version = 0;
    GetVersionNumber(jvmti, &version);
    jvm->jdk = (uint32_t)version >> 16 & 0xfff;
    if (jvm->jdk < OLDEST_CAPTURED_JDK)
        return FAIL(error, "the JVM is older than JDK %d, which capture needs",
                    OLDEST_CAPTURED_JDK);
    if (!find_management_natives(error))
        return false;
    char *flags = run_diagnostic_text(jni, "VM.flags -all", error);
    bool is_usable = flags && read_flags(flags, jvm, error) && find_beans(jni, error);
    free(flags);
    this_jvm = *jvm;
    if (is_usable) { /* links their native methods */
        young_pause_count(jni);
        read_heap_usage(jni, &(struct heap_usage){0});
    }
    return is_usable;
}

uint64_t young_pause_count(struct jni *jni)
{
    int64_t count = CallLongMethod(jni, young_collector, get_collection_count);
    return clear_exception(jni) ? 0 : (uint64_t)count;
}

static bool read_pool(struct jni *jni, jobject pool, jmethod getter, uint64_t *bytes)
{
    jobject usage = CallObjectMethod(jni, pool, get_usage);
    if (clear_exception(jni) || !usage)
        return false;
    *bytes = (uint64_t)CallLongMethod(jni, usage, getter);
    DeleteLocalRef(jni, usage);
    return !clear_exception(jni);
}

bool read_heap_usage(struct jni *jni, struct heap_usage *usage)
{
    uint64_t survivor_bytes, old_bytes;
    if (!read_pool(jni, eden_pool, get_committed, &usage->eden_capacity) ||
        !read_pool(jni, survivor_pool, get_committed, &survivor_bytes) ||
        !read_pool(jni, old_pool, get_used, &old_bytes) ||
        !read_pool(jni, eden_pool, get_used, &usage->eden_bytes))
        return false;
    usage->retained_bytes = survivor_bytes + old_bytes;
    if (this_jvm.jdk < FIRST_JDK_WITHOUT_GC_LOCKER) {
        uint64_t regions = (usage->eden_capacity + survivor_bytes) / this_jvm.region_bytes;
        uint64_t target = regions * 100 / (100 + GC_LOCKER_EXPANSION_PERCENT);
        uint64_t expansion_bytes = (regions - target) * this_jvm.region_bytes;
        if (expansion_bytes < usage->eden_capacity)
            usage->eden_capacity -= expansion_bytes;
    }
    return usage->eden_capacity > 0;
}

void halt_jvm(void)
{
    enum { PATIENCE_SECONDS = 5 };
    alarm(PATIENCE_SECONDS); /* in case it needs a thread that is suspended */
    void (*halt)(int) = (__typeof__(halt))find_function(RTLD_DEFAULT, "JVM_Halt");
    if (halt)
        halt(0);
    _exit(0);
}
