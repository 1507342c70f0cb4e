import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** Tomcat serves a shop on loopback, with a cart in each session, to clients in this process. */
public final class TomcatDriver {
    static final String HOST = "127.0.0.1";
    static final int CLIENTS = 4, VISITORS_PER_CLIENT = 5_000, PRODUCTS = 5_000, PAGES_PER_VISIT = 10;

    static final class Cart {
        final Map<String, Integer> quantities = new TreeMap<>();
    }

    static final class Shop extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException {
            HttpSession session = request.getSession();
            if (session.isNew()) session.setAttribute("cart", new Cart());
            Cart cart = (Cart) session.getAttribute("cart");
            cart.quantities.merge(request.getParameter("add"), 1, Integer::sum);
            response.setContentType("text/html;charset=UTF-8");
            PrintWriter page = response.getWriter();
            page.println("<!doctype html><title>Your cart</title><table>");
            cart.quantities.forEach((product, count) ->
                    page.printf("<tr><td>%d<td>%d%n", Integer.valueOf(product), count));
            page.println("</table>");
            if (request.getParameter("pay") != null) session.invalidate();
        }
    }

    /** Returns the visitor's cookie, which may be a new one. */
    static String get(String address, String cookie) {
        try {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(address).toURL().openConnection(Proxy.NO_PROXY);
            if (cookie != null) connection.setRequestProperty("Cookie", cookie);
            try (InputStream page = connection.getInputStream()) {
                page.readAllBytes();
            }
            String offered = connection.getHeaderField("Set-Cookie");
            return offered == null ? cookie : offered.split(";")[0];
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    static void browse(String shop, Random random) {
        String[] cookies = new String[VISITORS_PER_CLIENT];
        for (;;) {
            int visitor = random.nextInt(cookies.length);
            String pay = random.nextInt(PAGES_PER_VISIT) == 0 ? "&pay" : "";
            cookies[visitor] = get(shop + "?add=" + random.nextInt(PRODUCTS) + pay, cookies[visitor]);
        }
    }

    public static void main(String[] arguments) throws IOException, LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setBaseDir(Files.createTempDirectory("tomcat").toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", HOST);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new Shop()).addMapping("/cart");
        tomcat.start();

        String shop = "http://" + HOST + ":" + tomcat.getConnector().getLocalPort() + "/cart";
        for (int i = 0; i < CLIENTS; i++) {
            Random random = new Random(i);
            new Thread(() -> browse(shop, random)).start();
        }
    }
}
