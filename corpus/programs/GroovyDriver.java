import groovy.lang.GroovyClassLoader;
import java.io.IOException;
import org.codehaus.groovy.control.CompilationUnit;
import org.codehaus.groovy.control.Phases;

/** The Groovy compiler builds a project of generated modules, again and again. */
public final class GroovyDriver {
    static final int MODULES = 100;

    /** Takes its own number and that of a module that it uses. */
    static final String MODULE = """
            package shop.part%1$d

            import groovy.transform.*

            enum State { OPEN, PAID, SHIPPED }

            @Canonical
            class Line {
                String product
                int quantity = 1
                BigDecimal price

                BigDecimal getAmount() { price * quantity }
            }

            @ToString(includeNames = true)
            class Order implements Comparable<Order> {
                long id
                String customer
                State state = State.OPEN
                List<Line> lines = []
                shop.part%2$d.Order replaces

                BigDecimal total() { lines*.amount.sum() ?: 0 }
                int compareTo(Order other) { total() <=> other.total() }
                Order leftShift(Line line) { lines << line; this }
            }

            class Ledger {
                private final Map<Long, Order> orders = [:]

                def advance(long id) {
                    def order = orders[id]
                    switch (order?.state) {
                        case State.OPEN: order.state = State.PAID; break
                        case State.PAID: order.state = State.SHIPPED; break
                        default: throw new IllegalStateException("order $id cannot advance")
                    }
                }

                String report(int count = 10) {
                    orders.values().findAll { it.state != State.OPEN }
                        .groupBy { it.customer }
                        .collectEntries { name, own -> [name, own.sum { it.total() }] }
                        .sort { -it.value }.take(count)
                        .collect { name, total -> "${name.padRight(20)} $total" }.join(', ')
                }
            }
            """;

    public static void main(String[] arguments) throws IOException {
        for (;;) {
            try (GroovyClassLoader loader = new GroovyClassLoader()) {
                CompilationUnit unit = new CompilationUnit(loader);
                for (int i = 0; i < MODULES; i++)
                    unit.addSource("Part" + i + ".groovy", MODULE.formatted(i, i / 2));
                unit.compile(Phases.CLASS_GENERATION);
            }
        }
    }
}
