"""Hugging Face encoders, converted to our own encoder and a tokenizer."""

from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

from aspectra.errors import AspectraError, require_extra
from aspectra.training.encoder import Encoder, EncoderShape, ForeignEncoder

_BERT_LAYER = {
    "query": "encoder.layer.{}.attention.self.query",
    "key": "encoder.layer.{}.attention.self.key",
    "value": "encoder.layer.{}.attention.self.value",
    "mix": "encoder.layer.{}.attention.output.dense",
    "mix_norm": "encoder.layer.{}.attention.output.LayerNorm",
    "expand": "encoder.layer.{}.intermediate.dense",
    "shrink": "encoder.layer.{}.output.dense",
    "shrink_norm": "encoder.layer.{}.output.LayerNorm",
}
_DISTILBERT_LAYER = {
    "query": "transformer.layer.{}.attention.q_lin",
    "key": "transformer.layer.{}.attention.k_lin",
    "value": "transformer.layer.{}.attention.v_lin",
    "mix": "transformer.layer.{}.attention.out_lin",
    "mix_norm": "transformer.layer.{}.sa_layer_norm",
    "expand": "transformer.layer.{}.ffn.lin1",
    "shrink": "transformer.layer.{}.ffn.lin2",
    "shrink_norm": "transformer.layer.{}.output_layer_norm",
}
_LAYER_NAMES = dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert"), _BERT_LAYER) | {
    "distilbert": _DISTILBERT_LAYER
}


def load_pretrained(name: str) -> tuple[Encoder | ForeignEncoder, Tokenizer]:
    """`name` is a model on the Hugging Face hub, or a folder."""
    require_extra("train", "transformers")
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]  # it lists the pretraining heads that we do not need
    try:
        model = AutoModel.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, attn_implementation="eager"
        )
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except (OSError, ValueError, AttributeError) as error:
        raise AspectraError(f"Cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
    config = model.float().config
    if getattr(config, "is_encoder_decoder", False) or tokenizer.num_special_tokens_to_add(False) != 2:
        raise AspectraError(f"{name} is not a BERT-style encoder: try FacebookAI/roberta-base.")
    activation = getattr(config, "hidden_act", None) or getattr(config, "activation", None)
    ours = config.model_type in _LAYER_NAMES and activation == "gelu"
    return _converted(model) if ours else ForeignEncoder(model), _for_reviews(tokenizer)


def _converted(model: Any) -> Encoder:
    config, weights = model.config, model.state_dict()
    layer_names = _LAYER_NAMES[config.model_type]
    # RoBERTa's positions start after its padding index.
    first_position = getattr(model.embeddings, "padding_idx", -1) + 1
    positions = weights["embeddings.position_embeddings.weight"][first_position:]
    ours = {
        "words.weight": weights["embeddings.word_embeddings.weight"],
        # Every token is of the first segment, so its embedding folds into the positions.
        "positions.weight": positions + weights.get("embeddings.token_type_embeddings.weight", [0])[0],
    }
    for part in ("weight", "bias"):
        ours[f"norm.{part}"] = weights[f"embeddings.LayerNorm.{part}"]
        for layer in range(config.num_hidden_layers):
            for our_name, their_name in layer_names.items():
                ours[f"layers.{layer}.{our_name}.{part}"] = weights[f"{their_name.format(layer)}.{part}"]
    shape = EncoderShape(
        vocabulary=len(ours["words.weight"]),
        positions=len(positions),
        width=config.hidden_size,
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        feed_forward=len(ours["layers.0.expand.bias"]),
        epsilon=model.embeddings.LayerNorm.eps,
    )
    encoder = Encoder(shape)
    encoder.load_state_dict(ours)
    return encoder


def _for_reviews(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    # "do n't" (from tokenised sets) and "don’t" (from phones) should read as "don't".
    spelling = [normalizers.Replace(Regex("[’‘`´]"), "'"), normalizers.Replace(Regex(r" (?=n't\b)"), "")]
    tokenizer.normalizer = normalizers.Sequence(
        [*spelling, *([] if tokenizer.normalizer is None else [tokenizer.normalizer])]
    )
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer):
        # WordPiece would make one unknown token of a word with an emoji stuck to it.
        symbols = pre_tokenizers.Split(Regex(r"[\p{So}\p{Sk}\p{Cn}]"), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, symbols])
    return tokenizer
