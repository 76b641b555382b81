package io.keelmq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.internal.settings.ProcessEnvironment;
import io.keelmq.broker.internal.settings.Settings;
import io.keelmq.broker.internal.settings.ValidationReport;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fuzzes {@code broker.conf}: a file must give either settings or an error, never both or neither. */
record BrokerConfTarget(Path folder) implements FuzzTarget {
    @Override
    public List<byte[]> seeds() throws IOException {
        Path file = Path.of("../conf/broker.conf");
        Settings settings =
                Settings.read(file, surroundings(), new ValidationReport()).orElseThrow();
        String odd =
                "brokerName ：\"a\" # b\r\nstorePathRootDir=D:\\\\x\\u00e9\\\n  y\nmaxLogBytes 2 GiB\nbrokerRole=ASYNC_MASTER\nlistenPrt=1";
        List<byte[]> seeds = new ArrayList<>(
                List.of(Files.readAllBytes(file), odd.getBytes(UTF_8), odd.getBytes(StandardCharsets.UTF_16)));
        seeds.add(
                "raftNodeId=n1\nraftPeers=n1@127.0.0.1:1, n2@[::1]:2;N3@localhost:3\nraftListenPort=4".getBytes(UTF_8));
        settings.startupSettings()
                .values()
                .forEach((key, value) -> seeds.add((key + "=" + (value.isEmpty() ? "1" : value)).getBytes(UTF_8)));
        return seeds;
    }

    private ProcessEnvironment surroundings() {
        return new ProcessEnvironment(folder.toAbsolutePath(), folder, Map.of(), Map.of());
    }

    @Override
    public void test(byte[] input) throws IOException {
        ValidationReport findings = new ValidationReport();
        Optional<Settings> settings =
                Settings.read(Files.write(folder.resolve("broker.conf"), input), surroundings(), findings);
        assertThat(settings.map(Settings::effectiveLines).isPresent())
                .isEqualTo(findings.errors().isEmpty());
    }
}
