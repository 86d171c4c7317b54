import adapters
import pytest
import torch
from adapters.methods.bottleneck import BottleneckLayer
from transformers import BertConfig, BertForSequenceClassification, BertModel

from screeners.adapters.backbone import ARCHITECTURES, Backbone, adapter_config
from screeners.adapters.fusion import fuse
from screeners.adapters.knowledge import KnowledgeAdapter, load_adapters
from screeners.adapters.settings import CONFIGURATIONS, DEFAULT_BACKBONE, SHIPPED_ADAPTERS
from screeners.errors import ScreeningError
from tests.finetune import tiny

SCIBERT = BertConfig(vocab_size=31_090)


def trainable(model):
    return sum(weight.numel() for weight in model.parameters() if weight.requires_grad)


def exact(name):
    backbone = Backbone(name)
    backbone.precision = torch.float32
    return backbone


def test_the_whole_model_has_the_studys_parameter_count():
    with torch.device("meta"):
        assert trainable(BertForSequenceClassification(SCIBERT)) == 109_920_002


@pytest.mark.parametrize(
    ("configuration", "fused", "expected"),
    [
        ("compacter", 0, 57_088),
        ("pfeiffer", 0, 894_528),
        ("houlsby", 0, 1_789_056),
        ("compacter", 3, 42_675_456),
    ],
)
def test_adapters_have_the_studys_parameter_counts(configuration, fused, expected):
    with torch.device("meta"):
        model = BertModel(SCIBERT)
        adapters.init(model)
        names = ["pico", "pubmedqa", "bioasq"][: fused or 1]
        for name in names:
            model.add_adapter(name, adapter_config(configuration))
        model.train_adapter(adapters.Stack(*names))
        if fused:
            model.add_adapter_fusion(names)
    assert trainable(model) == expected


@pytest.mark.parametrize(
    ("architecture", "configuration"),
    [("bert", name) for name in CONFIGURATIONS] + [(name, "houlsby") for name in ARCHITECTURES[1:]],
)
def test_fusion_in_the_bottleneck_gives_the_librarys_states_and_gradients(
    tmp_path, tiny_settings, architecture, configuration
):
    backbone = exact(tiny.build_backbone(tmp_path, architecture))
    fuse(backbone, load_adapters(tiny_settings["adapters"], configuration), first_layer=0)
    for weight in backbone.trainable().values():
        weight.data += 0.05 * torch.randn_like(weight)
    rows = [backbone.tokenize(tiny.DOCUMENTS[:1])[0][:length] for length in (30, 9)]
    ours, mask = backbone.run(rows)
    for place in backbone.model.modules():
        if isinstance(place, BottleneckLayer):
            vars(place).pop("compose_fuse", None)
    theirs = backbone.model(backbone.pad(rows), attention_mask=mask.long()).last_hidden_state

    torch.testing.assert_close(ours[mask], theirs[mask], atol=1e-3, rtol=1e-3)
    matrices = [weight for weight in backbone.trainable().values() if weight.ndim == 2]
    gradients = [torch.autograd.grad(s[mask][:, 0].mean(), matrices) for s in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-2)


def test_starting_from_cached_layers_changes_nothing(tiny_settings):
    backbone = exact(tiny_settings["backbone"])
    fuse(backbone, load_adapters(tiny_settings["adapters"], "houlsby"), first_layer=1)
    rows = [backbone.tokenize(tiny.DOCUMENTS[:1])[0][:length] for length in (30, 9)]
    cached = [backbone.run([row], stop=1)[0][0] for row in rows]

    torch.testing.assert_close(backbone.pooled(cached, start=1), backbone.pooled(rows))
    assert all("layer.1." in name and "fusion" in name for name in backbone.trainable())


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_an_adapter_acts_the_same_after_a_round_trip(tmp_path, tiny_bert, configuration):
    adapter = tiny.random_adapter(tiny_bert, "pico", configuration)

    def vectors(inserted):
        backbone = exact(tiny_bert)
        if inserted:
            inserted.insert(backbone)
        backbone.model.eval()
        return backbone.pooled(backbone.tokenize(tiny.DOCUMENTS[:2]))

    assert torch.equal(vectors(KnowledgeAdapter.load(adapter.save(tmp_path))), vectors(adapter))
    assert not torch.allclose(vectors(adapter), vectors(None), atol=1e-3)


def test_moving_an_adapter_to_another_backbone_of_its_shape_is_not_silent(
    tmp_path, tiny_settings, caplog
):
    other = Backbone(tiny.build_backbone(tmp_path, seed=1))
    load_adapters(tiny_settings["adapters"], "pfeiffer")[0].insert(other)
    assert f"is now used in {other.name}" in caplog.text


@pytest.mark.parametrize("shape", [{"width": 64}, {"layers": 3}])
def test_a_backbone_of_another_shape_is_refused_with_both_shapes(tmp_path, tiny_settings, shape):
    other = Backbone(tiny.build_backbone(tmp_path, **shape))
    with pytest.raises(ScreeningError, match=f"2 layers of width 128.*not fit.*{other.shape}"):
        load_adapters(tiny_settings["adapters"], "pfeiffer")[0].insert(other)


def test_what_is_no_adapter_or_no_bert_is_named(tmp_path):
    with pytest.raises(ScreeningError, match="holds no houlsby adapter"):
        load_adapters(str(tmp_path), "houlsby")
    (tmp_path / "pico-houlsby.safetensors").write_bytes(b"half a file")
    with pytest.raises(ScreeningError, match=r"pico-houlsby\.safetensors is not an adapter"):
        load_adapters(str(tmp_path), "houlsby")
    with pytest.raises(ScreeningError, match="is a mpnet model"):
        Backbone(tiny.build_backbone(tmp_path / "other", "mpnet"))


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_pico_and_screening_are_fused_by_default_and_fit_the_default_backbone(configuration):
    shipped = load_adapters(None, configuration)
    assert [adapter.knowledge for adapter in shipped] == ["pico", "screening"]
    assert {adapter.backbone for adapter in shipped} == {DEFAULT_BACKBONE}
    assert sum(path.stat().st_size for path in SHIPPED_ADAPTERS.iterdir()) < 3_000_000
