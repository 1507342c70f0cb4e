import clojure.java.api.Clojure;

/** Clojure folds a stream of page views into persistent maps of sessions, and reports on them. */
public final class ClojureDriver {
    static final String PROGRAM = """
            (def random (java.util.Random. 1))
            (defn pick [n] (.nextInt ^java.util.Random random (int n)))

            (defn page-view [time]
              {:time time
               :user (str "user-" (pick 20000))
               :page (str "/products/" (pick (inc (pick 5000))))
               :action (nth [:view :view :view :search :add :buy] (pick 6))})

            (defn track [state {:keys [user page action] :as view}]
              (let [state (update-in state [:pages page action] (fnil inc 0))]
                (if (= action :buy)
                  (update state :sessions dissoc user)
                  (update-in state [:sessions user] (fnil conj []) view))))

            (defn report [{:keys [pages sessions]}]
              {:best (->> pages (sort-by #(:buy (val %) 0) >) (take 10) (mapv key))
               :lengths (frequencies (map count (vals sessions)))})

            (reduce (fn [state batch]
                      (let [state (reduce track state batch)]
                        (assoc state :report (report state))))
                    {}
                    (partition 10000 (map page-view (range Long/MAX_VALUE))))
            """;

    public static void main(String[] arguments) {
        Clojure.var("clojure.core", "load-string").invoke(PROGRAM);
    }
}
