package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.admin.NotHereException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Terminal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One command's calls to the operations API of every broker, and its way of printing their answers. */
final class Operator implements AutoCloseable {
    interface Visitor {
        void visit(JSONObject item) throws IOException;
    }

    interface Step {
        void runOn(BrokerEndpoint broker) throws IOException;
    }

    private static final String PAGE = "1000";

    private final Client client;
    private final Terminal terminal;
    private final Set<String> warnings = new HashSet<>();

    Operator(AdminMain admin) {
        client = admin.connect();
        terminal = admin.terminal();
    }

    /** From names and values in turn; one that is null is left out. */
    static Map<String, String> with(@Nullable Object... pairs) {
        Map<String, String> parameters = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            if (pairs[i + 1] != null) {
                parameters.put(String.valueOf(pairs[i]), String.valueOf(pairs[i + 1]));
            }
        }
        return parameters;
    }

    static List<JSONObject> objects(JSONObject json, String name) {
        return json.getJSONArray(name).stream().map(JSONObject.class::cast).toList();
    }

    static String text(JSONObject json, String name) {
        return Objects.requireNonNullElse(json.getString(name), "-");
    }

    List<BrokerEndpoint> brokers() throws IOException {
        return client.nameService().brokers();
    }

    /** The answer gets the field {@code broker}. */
    JSONObject call(BrokerEndpoint broker, String operation, Map<String, String> parameters) throws IOException {
        return client.operations().call(broker, operation, parameters).fluentPut("broker", broker.name());
    }

    List<JSONObject> callAll(String operation, Map<String, String> parameters) throws IOException {
        List<JSONObject> answers = new ArrayList<>();
        onEach(broker -> answers.add(call(broker, operation, parameters)));
        return answers;
    }

    /** Passes over the brokers that lack what it is about, unless all do. */
    void onEach(Step step) throws IOException {
        List<BrokerEndpoint> brokers = brokers();
        List<NotHereException> passed = new ArrayList<>();
        for (BrokerEndpoint broker : brokers) {
            try {
                step.runOn(broker);
            } catch (NotHereException e) {
                passed.add(e);
            }
        }
        if (passed.size() == brokers.size()) {
            throw passed.stream().filter(e -> !e.isForeign()).findFirst().orElse(passed.get(0));
        }
        passed.stream()
                .filter(NotHereException::isForeign)
                .map(e -> "warning: " + e.getMessage())
                .filter(warnings::add)
                .forEach(terminal::note);
    }

    /** Goes through all pages. */
    void pages(BrokerEndpoint broker, String operation, Map<String, String> parameters, Visitor page)
            throws IOException {
        Map<String, String> paged = new LinkedHashMap<>(parameters);
        paged.put("limit", PAGE);
        for (long from = 0; from >= 0 && !terminal.out().checkError(); ) {
            paged.put("from", Long.toString(from));
            JSONObject answer = call(broker, operation, paged);
            page.visit(answer);
            from = answer.getLongValue("next");
        }
    }

    /** The first page's answer, with the named list of all pages. */
    JSONObject whole(BrokerEndpoint broker, String operation, Map<String, String> parameters, String list)
            throws IOException {
        JSONObject whole = new JSONObject();
        pages(broker, operation, parameters, page -> {
            if (whole.isEmpty()) {
                whole.putAll(page);
            } else {
                whole.getJSONArray(list).addAll(page.getJSONArray(list));
            }
        });
        whole.keySet().removeAll(Set.of("next", "total"));
        return whole;
    }

    void printJson(JSONObject json) {
        terminal.out().println(SafeText.json(json.toString()));
    }

    void print(String line) {
        terminal.out().println(SafeText.line(line));
    }

    void print(Table table) {
        table.print(terminal.out());
    }

    /** Prints the items of all pages and brokers, as JSON Lines or as a table. */
    void list(String operation, Map<String, String> parameters, String list, Listing listing) throws IOException {
        onEach(broker -> pages(
                broker,
                operation,
                parameters,
                page -> objects(page, list).forEach(item -> listing.add(item.fluentPut("broker", broker.name())))));
        listing.finish();
    }

    @Override
    public void close() {
        client.close();
    }
}
