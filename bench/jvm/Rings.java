/**
 * The twin of the steady and humongous workloads in bench/scenes/rings.c. Arguments: live bytes,
 * reclaim ratio, region bytes, pauses and seed. What it has to say is in the GC log.
 */
public final class Rings {
    static final int CHAIN_BYTES = 4096, GARBAGE_ARRAYS = 8, EDEN_PER_LIVE = 4, STEPS_PER_LOOK = 256;
    static final int CHAIN_NODES = CHAIN_BYTES / Shapes.NODE_BYTES;
    static final int STEP_BYTES = CHAIN_BYTES + GARBAGE_ARRAYS * 1024;

    static Shapes.Node[] ring;
    static Object garbage;

    static Shapes.Node chain() {
        Shapes.Node head = null;
        for (int i = 0; i < CHAIN_NODES; i++) {
            Shapes.Node node = new Shapes.Node();
            node.left = head;
            head = node;
        }
        return head;
    }

    static double gap(double mean) {
        return mean * (0.5 + (Shapes.random() >>> 11) * 0x1p-53);
    }

    public static void main(String[] arguments) {
        long live = Long.parseLong(arguments[0]), pauses = Long.parseLong(arguments[3]), step;
        int region = Integer.parseInt(arguments[2]);
        double meanGap = (double) EDEN_PER_LIVE * region / STEP_BYTES / Double.parseDouble(arguments[1]);
        Shapes.randomState = Long.parseLong(arguments[4]);
        ring = new Shapes.Node[(int) (live / CHAIN_BYTES)];

        double nextHumongous = gap(meanGap);
        for (step = 0; step % STEPS_PER_LOOK != 0 || Shapes.collections() < pauses; step++) {
            ring[(int) (step % ring.length)] = chain();
            for (int i = 0; i < GARBAGE_ARRAYS; i++) garbage = new byte[1024 - Shapes.HEADER_BYTES];
            if (step >= nextHumongous) {
                garbage = new byte[region / 4 * 3];
                nextHumongous += gap(meanGap);
            }
        }

        long nodes = 0;
        for (Shapes.Node head : ring)
            for (Shapes.Node node = head; node != null; node = node.left) nodes++;
        if (nodes != Math.min(step, ring.length) * CHAIN_NODES)
            throw new IllegalStateException("the ring has lost nodes");
    }
}
