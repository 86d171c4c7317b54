"""AdapterFusion over frozen knowledge adapters, computed in their bottlenecks.

The `adapters` library widens each adapter's output to the model's width and passes it through
the fusion's key and value matrices, which costs about as much as a layer of the encoder. A frozen
adapter's output is a linear map of its few bottleneck units, so those matrices can be applied to
the map, once a batch, and not to every token. The weights and the result are the library's.
"""

from collections.abc import Callable, Sequence

import torch
from adapters.composition import Fuse
from adapters.methods.bottleneck import BottleneckLayer, BottleneckState
from torch import Tensor
from torch.nn import functional

from screeners.adapters.backbone import Backbone
from screeners.adapters.knowledge import KnowledgeAdapter

VALUE_PENALTY = 0.01
"""AdapterFusion's pull of each value matrix towards the identity."""


class BottleneckFusion:
    """Stands in for `compose_fuse` at one place in the backbone.

    A frozen layer has no fusion: it runs the screening adapter, or failing that the mean of all.
    """

    def __init__(self, place: BottleneckLayer, setup: Fuse, backbone: Backbone) -> None:
        self.layer = place.get_adapter_fusion(setup.name)
        # Unweighted, the other adapters only dilute the one that was trained for screening.
        alone = self.layer is None and "screening" in place.adapters
        members = [place.adapters[name] for name in (["screening"] if alone else setup)]
        self.pre_forward = members[-1].pre_forward
        self.config, _ = place.adapters_config.get_fusion(setup.name)
        self.down = torch.cat(
            [_affine_map(member.adapter_down[0], backbone.width, backbone) for member in members],
            dim=1,
        )
        self.up = torch.cat(
            [_affine_map(member.adapter_up, member.down_sample, backbone) for member in members]
        )
        self.count = len(members)

    def __call__(self, setup: Fuse, state: BottleneckState, lvl: int = 0) -> BottleneckState:
        states, query, residual = self.pre_forward(
            state.hidden_states, state.input_tensor, state.layer_norm, fusion_config=self.config
        )
        units = functional.leaky_relu(functional.linear(states, self.down[:-1].T, self.down[-1]))
        # A unit that is always 1 carries each adapter's bias.
        units = functional.pad(units.unflatten(-1, (self.count, -1)), (0, 1), value=1.0)
        if self.layer is None:
            mixed = units.flatten(-2) @ (self.up / self.count)
        else:
            # The key's bias adds the same to every adapter's score, so the softmax drops it.
            keys = self.up @ self.layer.key.weight.T
            match = functional.linear(
                query, keys @ self.layer.query.weight, keys @ self.layer.query.bias
            )
            attention = (match.view_as(units) * units).sum(-1, keepdim=True).softmax(dim=-2)
            mixed = (attention * units).flatten(-2) @ self.layer.value(self.up)
        return state._replace(
            hidden_states=mixed + residual, adapter_residual=residual, last=setup.last()
        )


def fuse(
    backbone: Backbone, knowledge: Sequence[KnowledgeAdapter], first_layer: int
) -> list[BottleneckFusion]:
    """Insert the adapters, with trainable fusion from `first_layer` up. Returns what learns."""
    for adapter in knowledge:
        adapter.insert(backbone)
    setup = Fuse(*(adapter.knowledge for adapter in knowledge))
    backbone.model.add_adapter_fusion(setup, set_active=True)
    backbone.model.train_adapter_fusion(setup)
    backbone.model.to(backbone.device).eval()
    fusions = []
    for place in backbone.model.modules():
        if isinstance(place, BottleneckLayer) and place.adapters:
            if place.layer_idx < first_layer:
                place.delete_fusion_layer(setup.name)
            place.compose_fuse = BottleneckFusion(place, setup, backbone)
            fusions.append(place.compose_fuse)
    return [fusion for fusion in fusions if fusion.layer is not None]


def value_penalty(fusions: Sequence[BottleneckFusion]) -> Tensor | float:
    values = [fusion.layer.value.weight for fusion in fusions]
    return VALUE_PENALTY * sum(
        (value - torch.eye(len(value), device=value.device)).square().sum() for value in values
    )


@torch.no_grad()
def _affine_map(layer: Callable[[Tensor], Tensor], inputs: int, backbone: Backbone) -> Tensor:
    """A linear or Kronecker-factored layer as one matrix, with the bias as its last row."""
    with backbone.adapter_context():
        images = layer(torch.eye(inputs + 1, inputs, device=backbone.device))
    return torch.cat([images[:-1] - images[-1], images[-1:]])
