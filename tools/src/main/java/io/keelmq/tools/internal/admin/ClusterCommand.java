package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.internal.admin.NotHereException;
import io.keelmq.client.internal.connection.NoAnswerException;
import io.keelmq.client.internal.route.BrokerEndpoint;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "cluster",
        description = "Show the brokers that the name service knows.",
        footerHeading = "%nExample:%n",
        footer = "  admin.sh -n mq1:9876 cluster")
final class ClusterCommand implements Callable<Integer> {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    AdminMain admin;

    @Mixin
    final JsonOption json = new JsonOption();

    @Override
    public Integer call() throws IOException {
        Listing listing = new Listing(
                admin.terminal(),
                json.on,
                "",
                row -> Stream.of("broker", "cluster", "address", "state")
                        .<Object>map(key -> Operator.text(row, key))
                        .toList(),
                "BROKER",
                "CLUSTER",
                "ADDRESS",
                "STATE");
        try (Operator operator = new Operator(admin)) {
            for (BrokerEndpoint broker : operator.brokers()) {
                listing.add(JSONObject.of(
                        "broker",
                        broker.name(),
                        "cluster",
                        broker.cluster(),
                        "address",
                        broker.address().toString(),
                        "state",
                        stateOf(operator, broker)));
            }
        }
        listing.finish();
        return 0;
    }

    private static String stateOf(Operator operator, BrokerEndpoint broker) throws IOException {
        try {
            return operator.call(broker, "status", Map.of()).containsKey("refusal") ? "read-only" : "up";
        } catch (NotHereException e) {
            return "up, not KeelMQ";
        } catch (NoAnswerException e) {
            return "no answer";
        }
    }
}
