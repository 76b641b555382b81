package io.keelmq.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.core.internal.pop.LeaseId;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks how a batch of acknowledgements is authorized. */
class AckServiceTest extends CoreFixture {
    private static Stream<LeaseId> leasesOf(String group, String topic) {
        return LongStream.range(0, 1000).mapToObj(offset -> new LeaseId(group, topic, 0, offset, 1, false));
    }

    @Test
    void aBatchChecksItsNamesOnceAndNotForEachMessage() {
        send(as("admin"), "orders", message("m"));
        Principal admin = as("admin").principal();
        List<Object> checked = new ArrayList<>();
        Principal recording = (Principal) Proxy.newProxyInstance(
                Principal.class.getClassLoader(), new Class<?>[] {Principal.class}, (proxy, method, arguments) -> {
                    if (method.getName().startsWith("require")) {
                        checked.add(arguments[0]);
                    }
                    return method.invoke(admin, arguments);
                });
        Stream<LeaseId> leases = Stream.of(
                        leasesOf("billing", "orders"), leasesOf("billing", "refunds"), leasesOf("audit", "refunds"))
                .flatMap(some -> some);

        join(services.acks().acknowledgeAll(new Session(recording, as("admin").connection()), leases));

        assertThat(checked.size()).isEqualTo(6);
        assertThat(checked).containsExactly("billing", "orders", "billing", "refunds", "audit", "refunds");
    }
}
