import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import scala.tools.nsc.MainClass;

/** The Scala compiler builds a project of generated modules, again and again. */
public final class ScalaDriver {
    static final int MODULES = 40;

    /** Takes its own number and that of a module that it uses. */
    static final String MODULE = """
            package shop.part%1$d

            sealed trait Price
            case class Fixed(cents: Long) extends Price
            case class Discounted(base: Price, percent: Int) extends Price
            case class Bundle(parts: List[Price]) extends Price

            case class Line(product: String, quantity: Int, price: Price)
            case class Order(customer: String, lines: Vector[Line],
                             replaces: Option[shop.part%2$d.Order] = None)

            trait Valued[A] { def cents(item: A): Long }

            object Valued {
              implicit val price: Valued[Price] = new Valued[Price] {
                def cents(item: Price): Long = item match {
                  case Fixed(amount) => amount
                  case Discounted(base, percent) if percent < 100 => cents(base) * (100 - percent) / 100
                  case Discounted(_, _) => 0
                  case Bundle(parts) => parts.map(cents).sum
                }
              }
            }

            class Ledger(orders: Map[Long, Order]) {
              def worth[A](item: A)(implicit valued: Valued[A]): Long = valued.cents(item)

              lazy val sales: Seq[(String, Long)] = for {
                order <- orders.values.toSeq if order.replaces.isEmpty
                Line(_, quantity, price) <- order.lines
              } yield order.customer -> quantity * worth(price)

              def find(id: Long): Either[String, Order] = orders.get(id).toRight(s"no order $id")

              def report(count: Int = 10): String =
                sales.groupBy(_._1).mapValues(_.map(_._2).sum).toList.sortBy(-_._2).take(count)
                  .map { case (name, total) => s"$name $total" }.mkString(", ")
            }
            """;

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory("scala");
        List<String> command = new ArrayList<>(List.of("-usejavacp", "-d", folder.toString()));
        for (int i = 0; i < MODULES; i++) {
            Path source = folder.resolve("Part" + i + ".scala");
            command.add(Files.writeString(source, MODULE.formatted(i, i / 2)).toString());
        }
        for (;;) {
            MainClass compiler = new MainClass();
            compiler.process(command.toArray(String[]::new));
            if (compiler.reporter().hasErrors())
                throw new IllegalStateException("the sources do not compile");
        }
    }
}
