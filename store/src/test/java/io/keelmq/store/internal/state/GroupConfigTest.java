package io.keelmq.store.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.fastjson2.JSONObject;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupConfigTest {
    @ParameterizedTest
    @ValueSource(strings = {"billing", "a.b-c_d%e|f", "say \"hi\"", "back\\slash", "订单"})
    void aStoredGroupIsReadBackWithAllItsSettings(String name) {
        GroupConfig changed = GroupConfig.fromJson(JSONObject.of("groupName", name, "retryMaxTimes", 3));

        for (GroupConfig group : List.of(GroupConfig.of(name), changed)) {
            assertThat(GroupConfig.parse(group.toString()))
                    .usingRecursiveComparison()
                    .isEqualTo(group);
        }
    }
}
