package io.keelmq.tools.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    private final CommonOptions options = new CommonOptions();

    @Test
    void theOptionWinsOverTheEnvironmentAndThatOverLoopback() {
        Map<String, String> environment = Map.of("NAMESRV_ADDR", "a:1;b:2");
        assertThat(options.addresses(Map.of("NAMESRV_ADDR", " "))).hasToString("[127.0.0.1:9876]");
        assertThat(options.addresses(environment)).hasToString("[a:1, b:2]");

        options.nameServers = "c:3";
        assertThat(options.addresses(environment)).hasToString("[c:3]");
    }

    @Test
    void aBadAddressIsTracedToItsSource() {
        assertThatThrownBy(() -> options.addresses(Map.of("NAMESRV_ADDR", "mq")))
                .hasMessage("NAMESRV_ADDR: 'mq' is not an address of the form host:port");
    }

    @ParameterizedTest
    @CsvSource({"128,128", "128B,128", "4k,4096", "4 KiB,4096", "1.5GB,1610612736"})
    void sizesAreReadAsTyped(String text, long bytes) {
        assertThat(Units.parseBytes("--size", text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"0,0", "3,3000", "250ms,250", "1.5S,1500", "2m,120000", "1h,3600000"})
    void timesAreReadAsTyped(String text, long millis) {
        assertThat(Units.parseDuration("--duration", text)).hasMillis(millis);
    }
}
