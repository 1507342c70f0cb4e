import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Jackson writes and parses orders for a service that caches the trees of the latest ones. */
public final class JacksonDriver {
    static final int ORDERS = 50_000, ORDERS_CACHED = 10_000;
    static final List<String> TAGS = List.of("gift", "fragile", "express", "sale", "bulk");

    public record Address(String name, String street, int postcode) {}

    public record Line(String product, int quantity, double price, List<String> tags) {}

    public record Order(int id, boolean paid, Address address, List<Line> lines) {}

    static Order order(int id) {
        Random random = new Random(id);
        Address address = new Address("Customer " + random.nextInt(20_000),
                random.nextInt(200) + " Station Road", random.nextInt(100_000));
        List<Line> lines = new ArrayList<>();
        for (int i = random.nextInt(5); i >= 0; i--)
            lines.add(new Line("product-" + random.nextInt(5_000), 1 + random.nextInt(3),
                    random.nextInt(10_000) / 100.0, TAGS.subList(0, random.nextInt(TAGS.size()))));
        return new Order(id, random.nextBoolean(), address, lines);
    }

    public static void main(String[] arguments) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        Map<Integer, JsonNode> cache = new LinkedHashMap<>(16, 0.75f, true);
        for (Random random = new Random(1);;) {
            int id = random.nextInt(ORDERS);
            JsonNode tree = cache.get(id);
            if (tree == null) {
                tree = mapper.readTree(mapper.writeValueAsBytes(order(id)));
                cache.put(id, tree);
                if (cache.size() > ORDERS_CACHED) cache.remove(cache.keySet().iterator().next());
            }
            if (mapper.readValue(mapper.writeValueAsBytes(tree), Order.class).id() != id)
                throw new IllegalStateException("an order came back as another");
        }
    }
}
