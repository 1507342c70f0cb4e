import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.IntFunction;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * The twin of bench/scenes/shape.c: the same graphs from the same seed, each copied by one young
 * pause of a real JVM. Arguments: shape, live bytes, seed, samples, and whether to count the bytes
 * copied, which only G1 logs. twin_output.c reads what it prints amid the GC log.
 *
 * <p>Sizes are those of the wide layout. In the others, the graph is the same and smaller.
 */
public final class Shapes {
    static final int HEADER_BYTES = 16, SLOT_BYTES = 8, NODE_BYTES = 32;

    static final class Node { Node left, right; }
    static final class Text { int hash; byte coder; byte[] bytes; }
    static final class Boxed { long value; }
    static final class Entry { int hash; Text key; Boxed value; Entry next; }
    static final class Map { int size; long spare, more; Entry[] table; Object keys, values, all; }

    static Object live, garbage;
    static long randomState;

    /** SplitMix64, as in core/platform/random.h. */
    static long random() {
        long bits = randomState += 0x9e3779b97f4a7c15L;
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }

    static long randomBelow(long bound) {
        long bits = random();
        return Math.multiplyHigh(bits, bound) + (bits < 0 ? bound : 0);
    }

    static Node tree(long nodes) {
        if (nodes == 0) return null;
        Node node = new Node();
        node.left = tree(nodes / 2);
        node.right = tree(nodes - 1 - nodes / 2);
        return node;
    }

    /** In small pieces: one humongous array would leave G1 cards to scan that our side lacks. */
    static final class NodeList {
        static final int PIECE = 1 << 15;
        final Node[][] pieces;

        NodeList(long count) { pieces = new Node[(int) (count / PIECE + 1)][PIECE]; }
        Node get(long i) { return pieces[(int) (i / PIECE)][(int) (i % PIECE)]; }
        void set(long i, Node node) { pieces[(int) (i / PIECE)][(int) (i % PIECE)] = node; }
    }

    static Node shuffled(long count, boolean fillLeaves) {
        NodeList nodes = new NodeList(count);
        for (long i = 0; i < count; i++) {
            long other = randomBelow(i + 1);
            nodes.set(i, nodes.get(other));
            nodes.set(other, new Node());
        }
        for (long i = 0; i < count; i++) {
            for (int side = 0; side < 2; side++) {
                long child = 2 * i + 1 + side;
                if (child >= count && fillLeaves) child = randomBelow(count);
                if (child >= count) continue;
                if (side == 0) nodes.get(i).left = nodes.get(child);
                else nodes.get(i).right = nodes.get(child);
            }
        }
        return nodes.get(0);
    }

    static Node list(long nodes) {
        Node head = new Node(), tail = head;
        for (long i = 1; i < nodes; i++) tail = tail.left = new Node();
        return head;
    }

    /** An array of equal groups, of which the last may be smaller. */
    static Object[] groups(long bytes, int elements, int elementBytes, int fixedBytes,
                           IntFunction<Object> group) {
        long fixed = fixedBytes + SLOT_BYTES, whole = fixed + (long) elements * elementBytes;
        long count = (bytes - HEADER_BYTES) / whole, rest = (bytes - HEADER_BYTES) % whole;
        int inLast = (int) (Math.max(rest - fixed, 0) / elementBytes);
        Object[] outer = new Object[(int) count + (inLast > 0 ? 1 : 0)];
        for (int i = 0; i < outer.length; i++) outer[i] = group.apply(i < count ? elements : inLast);
        return outer;
    }

    static Node[] arrayOfNodes(int length) {
        Node[] array = new Node[length];
        for (int i = 0; i < length; i++) array[i] = new Node();
        return array;
    }

    static byte[] bytes(int length) {
        byte[] array = new byte[length];
        array[0] = (byte) random();
        return array;
    }

    static byte[][] arrayOfByteArrays(int length) {
        byte[][] array = new byte[length][];
        for (int i = 0; i < length; i++) array[i] = bytes(1024 - HEADER_BYTES);
        return array;
    }

    static Entry entry(int hash) {
        byte[] bytes = bytes(20);
        Text key = new Text();
        Boxed value = new Boxed();
        Entry entry = new Entry();
        key.bytes = bytes;
        value.value = random();
        entry.hash = key.hash = hash;
        entry.key = key;
        entry.value = value;
        return entry;
    }

    static Map map(int entries) {
        Map map = new Map();
        map.table = new Entry[2 * entries];
        for (int i = 0; i < entries; i++) {
            int hash = (int) random(), bucket = Integer.remainderUnsigned(hash, 2 * entries);
            Entry last = map.table[bucket];
            while (last != null && last.next != null) last = last.next;
            if (last == null) map.table[bucket] = entry(hash);
            else last.next = entry(hash);
        }
        return map;
    }

    static Object build(String shape, long bytes) {
        switch (shape) {
        case "tree": return tree(bytes / NODE_BYTES);
        case "tree-shuffled": return shuffled(bytes / NODE_BYTES, false);
        case "graph": return shuffled(bytes / NODE_BYTES, true);
        case "list": return list(bytes / NODE_BYTES);
        case "ref-array":
            return groups(bytes, 16384, SLOT_BYTES + NODE_BYTES, HEADER_BYTES, Shapes::arrayOfNodes);
        case "byte-arrays":
            return groups(bytes, 1024, SLOT_BYTES + 1024, HEADER_BYTES, Shapes::arrayOfByteArrays);
        case "hashmap": return groups(bytes, 32768, 152, 64 + HEADER_BYTES, Shapes::map);
        default: throw new IllegalArgumentException("the twin has no shape " + shape);
        }
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            count += collector.getCollectionCount();
        return count;
    }

    /** Java cannot ask for a young pause, so this fills eden. */
    static void causeYoungPause() {
        for (long before = collections(); collections() == before;)
            for (int i = 0; i < 64; i++) garbage = new int[((16 << 10) - HEADER_BYTES) / 4];
    }

    /** The bytes of all objects in the heap, but for the garbage above and the JVM's fillers. */
    static long census() throws JMException {
        String histogram = (String) ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
            new Object[] {new String[] {"-all"}}, new String[] {String[].class.getName()});
        long bytes = 0;
        for (String line : histogram.split("\n")) {
            String[] cells = line.trim().split(" +"); // rank, instances, bytes, class
            if (cells[0].endsWith(":") && !cells[3].equals("[I") && !cells[3].contains("Filler"))
                bytes += Long.parseLong(cells[2]);
        }
        return bytes;
    }

    static void copyShape(String shape, long bytes, long seed) {
        long pauses = collections();
        randomState = seed;
        live = build(shape, bytes);
        causeYoungPause();
        if (collections() != pauses + 1)
            throw new IllegalStateException("the shape was not copied by exactly one pause");
    }

    public static void main(String[] arguments) throws IOException, JMException {
        String shape = arguments[0];
        long bytes = Long.parseLong(arguments[1]), seed = Long.parseLong(arguments[2]);
        boolean takesCensus = Boolean.parseBoolean(arguments[4]);
        Optional<ProcessHandle> parent = ProcessHandle.current().parent();
        System.out.append("twin runs on ").append(System.getProperty("java.vm.name")).append(' ')
            .println(System.getProperty("java.runtime.version"));

        if (takesCensus) {
            census(); // the first one leaves objects of its own
            System.gc();
        }
        long withoutShape = takesCensus ? census() : 0;
        copyShape(shape, bytes, seed); // to warm up
        long withShape = takesCensus ? census() : 0;
        if (takesCensus) System.out.append("twin counted ").println(withShape - withoutShape);
        live = null;
        System.gc(); // the JVM's own objects are old from here on, and no pause copies them

        for (int left = Integer.parseInt(arguments[3]); left > 0 && parent.get().isAlive(); left--) {
            live = null;
            causeYoungPause();
            copyShape(shape, bytes, seed);
            System.out.println("twin sampled");
        }
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps_rollup")))
            if (line.startsWith("AnonHugePages:")) System.out.append("twin has ").println(line);
    }
}
