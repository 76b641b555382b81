package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.Admin;
import io.keelmq.client.BrokerInfo;
import io.keelmq.client.KeelException;
import io.keelmq.client.KeelException.Reason;
import io.keelmq.client.RouteInfo;
import io.keelmq.common.internal.json.MalformedJsonException;
import io.keelmq.common.internal.json.UntrustedJson;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Table;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Calls the JSON API of every broker for one admin command, follows its pages, and prints the responses. */
final class OperationsCaller implements AutoCloseable {
    interface Visitor {
        void visit(JSONObject item) throws IOException;
    }

    interface Step {
        void runOn(BrokerInfo broker) throws IOException;
    }

    private static final String PAGE = "1000";

    private final Admin client;
    private final Terminal terminal;
    private final Set<String> warnings = new HashSet<>();

    OperationsCaller(AdminMain admin) {
        client = admin.admin();
        terminal = admin.terminal();
    }

    /** Builds parameters from name-value pairs, leaving out null values. */
    static Map<String, String> parameters(@Nullable Object... pairs) {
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

    /** Returns whether the broker lacks the object of the operation, or is not KeelMQ. */
    static boolean isNotApplicable(KeelException failure) {
        return failure.reason() == Reason.NOT_FOUND || failure.reason() == Reason.UNSUPPORTED;
    }

    /** Returns whether the broker could not be reached or did not respond. */
    static boolean isDown(KeelException failure) {
        return failure.reason() == Reason.UNREACHABLE || failure.reason() == Reason.NO_RESPONSE;
    }

    /** Returns whether the name service has refused for now, as a replica set without a leader does. */
    static boolean isLeaderless(KeelException failure) {
        return failure.reason() == Reason.REJECTED && failure.isTemporary();
    }

    List<BrokerInfo> brokers() throws IOException {
        return client.brokers();
    }

    /** Calls one broker, and adds the field {@code broker} to the response. */
    JSONObject call(BrokerInfo broker, String operation, Map<String, String> parameters) throws IOException {
        String response = client.callOperation(broker, operation, parameters);
        try {
            return UntrustedJson.parseObject(response.getBytes(UTF_8)).fluentPut("broker", broker.name());
        } catch (MalformedJsonException e) {
            throw new ToolException(broker + " sent a malformed response: " + e.getMessage(), e);
        }
    }

    List<BrokerInfo> brokersOf(String topic) {
        return client.queueClient().route(topic).map(RouteInfo::brokers).orElse(List.of());
    }

    List<JSONObject> callAll(String operation, Map<String, String> parameters) throws IOException {
        List<JSONObject> responses = new ArrayList<>();
        forEachBroker(broker -> responses.add(call(broker, operation, parameters)));
        return responses;
    }

    /**
     * Runs the step on each broker. It skips brokers that lack the topic or group or are not KeelMQ, and fails if it
     * skips all.
     */
    void forEachBroker(Step step) throws IOException {
        List<BrokerInfo> brokers = brokers();
        List<KeelException> passed = new ArrayList<>();
        for (BrokerInfo broker : brokers) {
            try {
                step.runOn(broker);
            } catch (KeelException e) {
                if (!isNotApplicable(e)) {
                    throw e;
                }
                passed.add(e);
            }
        }
        if (passed.size() == brokers.size()) {
            throw passed.stream()
                    .filter(e -> e.reason() == Reason.NOT_FOUND)
                    .findFirst()
                    .orElse(passed.get(0));
        }
        passed.stream()
                .filter(e -> e.reason() == Reason.UNSUPPORTED)
                .map(e -> "warning: " + e.getMessage())
                .filter(warnings::add)
                .forEach(terminal::note);
    }

    /** Passes each page of the response to the visitor. */
    void forEachPage(BrokerInfo broker, String operation, Map<String, String> parameters, Visitor page)
            throws IOException {
        Map<String, String> paged = new LinkedHashMap<>(parameters);
        paged.put("limit", PAGE);
        for (long from = 0; from >= 0 && !terminal.out().checkError(); ) {
            paged.put("from", Long.toString(from));
            JSONObject response = call(broker, operation, paged);
            page.visit(response);
            from = response.getLongValue("next");
        }
    }

    /** Returns the first page's response, with the named list merged from all pages. */
    JSONObject callAllPages(BrokerInfo broker, String operation, Map<String, String> parameters, String list)
            throws IOException {
        JSONObject merged = new JSONObject();
        forEachPage(broker, operation, parameters, page -> {
            if (merged.isEmpty()) {
                merged.putAll(page);
            } else {
                merged.getJSONArray(list).addAll(page.getJSONArray(list));
            }
        });
        merged.keySet().removeAll(Set.of("next", "total"));
        return merged;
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
    void list(String operation, Map<String, String> parameters, String list, RowPrinter listing) throws IOException {
        forEachBroker(broker -> forEachPage(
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
