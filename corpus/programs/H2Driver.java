import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** H2 keeps a shop's latest orders in memory: each transaction adds one and drops the oldest. */
public final class H2Driver {
    static final int CUSTOMERS = 20_000, PRODUCTS = 5_000, ORDERS_KEPT = 50_000;
    static final int ORDERS_PER_QUERY = 10;
    static final String SCHEMA = """
            create table customers(id int primary key, name varchar(40), spent decimal(12, 2));
            create table orders(id bigint primary key, customer int, placed timestamp);
            create table lines(order_id bigint, line int, product varchar(20), quantity int,
                               price decimal(9, 2), primary key(order_id, line));
            create index on orders(customer);
            """;

    final Random random = new Random(1);
    final Map<String, PreparedStatement> statements = new HashMap<>();
    final Connection database;

    H2Driver(Connection database) {
        this.database = database;
    }

    PreparedStatement execute(String sql, Object... values) throws SQLException {
        if (!statements.containsKey(sql)) statements.put(sql, database.prepareStatement(sql));
        PreparedStatement statement = statements.get(sql);
        for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
        statement.execute();
        return statement;
    }

    void placeOrder(long order) throws SQLException {
        int customer = random.nextInt(CUSTOMERS);
        BigDecimal total = BigDecimal.ZERO;
        execute("insert into orders values(?, ?, localtimestamp)", order, customer);
        for (int line = random.nextInt(5); line >= 0; line--) {
            BigDecimal price = BigDecimal.valueOf(random.nextInt(10_000), 2);
            execute("insert into lines values(?, ?, ?, ?, ?)", order, line,
                    "product-" + random.nextInt(PRODUCTS), 1 + random.nextInt(3), price);
            total = total.add(price);
        }
        execute("update customers set spent = spent + ? where id = ?", total, customer);
        execute("delete from lines where order_id = ?", order - ORDERS_KEPT);
        execute("delete from orders where id = ?", order - ORDERS_KEPT);
        database.commit();
    }

    void showHistory() throws SQLException {
        String sql = """
                select o.id, sum(quantity * price) from orders o join lines on order_id = o.id
                where customer = ? group by o.id order by o.id desc""";
        try (ResultSet rows = execute(sql, random.nextInt(CUSTOMERS)).getResultSet()) {
            while (rows.next()) rows.getBigDecimal(2);
        }
    }

    public static void main(String[] arguments) throws SQLException {
        String address = "jdbc:h2:mem:shop;DB_CLOSE_ON_EXIT=FALSE";
        H2Driver shop = new H2Driver(DriverManager.getConnection(address));
        try (Statement statement = shop.database.createStatement()) {
            statement.execute(SCHEMA);
        }
        for (int id = 0; id < CUSTOMERS; id++)
            shop.execute("insert into customers values(?, ?, 0)", id, "Customer " + id);
        shop.database.setAutoCommit(false);
        for (long order = 0;; order++) {
            shop.placeOrder(order);
            if (order % ORDERS_PER_QUERY == 0) shop.showHistory();
        }
    }
}
